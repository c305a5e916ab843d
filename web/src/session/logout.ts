import { api } from '../api/client'
import { t } from './text'

const unconfirmedKey = 'berth.logoutUnconfirmed'
const patience = 5000

/** Has the server end a token. If it does not confirm that, the next page load says so. */
export async function logout(bearer: string) {
  const reply = await api
    .POST('/auth/logout', {
      headers: { Authorization: `Bearer ${bearer}` },
      keepalive: true, // the tab may be closed at once
      signal: AbortSignal.timeout(patience),
    })
    .catch(() => undefined)
  if (!reply?.response.ok && reply?.response.status !== 401) sessionStorage.setItem(unconfirmedKey, 'true')
}

/** What to say, once, about the sign-out that led to this page load. */
export function takeLogoutWarning() {
  const unconfirmed = sessionStorage.getItem(unconfirmedKey)
  sessionStorage.removeItem(unconfirmedKey)
  return unconfirmed ? t.logoutUnconfirmed : undefined
}
