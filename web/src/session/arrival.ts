import { basePath } from '../api/base'
import { api, dataOf } from '../api/client'
import { token } from './token'

const returnKey = 'berth.return'

/** Leaves for the OIDC provider, and remembers the page to come back to. */
export function startOIDC() {
  sessionStorage.setItem(returnKey, location.pathname + location.search)
  location.assign(`${basePath}/auth/oidc/login`)
}

/** Trades what a sign-in link or an OIDC provider left in the URL's fragment for a token. It returns why that failed. */
export async function finishSignIn(onWait: () => void): Promise<string | undefined> {
  const { link, code, state = '', error } = Object.fromEntries(new URLSearchParams(location.hash.slice(1)))
  if (!link && !code && !error) return undefined
  history.replaceState(null, '', sessionStorage.getItem(returnKey) ?? location.pathname + location.search)
  sessionStorage.removeItem(returnKey)
  onWait()
  try {
    if (link) token.set((await dataOf(api.POST('/auth/link', { body: { code: link } }))).token)
    if (code) token.set((await dataOf(api.POST('/auth/oidc/finish', { body: { code, state } }))).token)
    return error
  } catch (refusal) {
    return (refusal as Error).message
  }
}
