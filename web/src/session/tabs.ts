// Keeps this tab in step with signing in and out, in whichever tab that happens.
import { notifications } from '@mantine/notifications'
import { basePath } from '../api/base'
import { queryClient } from '../api/queryClient'
import { logout } from './logout'
import { forgetUser, listDrafts, unlistDrafts } from './storage'
import { t } from './text'
import { pageUser, token } from './token'

const signOuts = `berth.signOut${basePath}`

let loggingOut = Promise.resolve()

/** Ends the session here and on the server, and drops the user's drafts in every tab. */
export function signOut() {
  const bearer = token.get()
  if (bearer) loggingOut = logout(bearer)
  token.set()
  new BroadcastChannel(signOuts).postMessage(pageUser())
}

/** A page load serves one user. For the next it is emptied at once and loaded again, which leaves nothing in memory. */
export function followSession(emptyPage: (why: string) => void) {
  token.subscribe(() => {
    if (token.isAnothers()) {
      emptyPage(t.signingIn)
      location.reload()
    } else if (token.get()) {
      listDrafts()
      void queryClient.invalidateQueries() // the same user may have other groups now
    } else {
      queryClient.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== 'methods' })
      notifications.clean()
    }
  })
  new BroadcastChannel(signOuts).onmessage = ({ data: user }) => {
    if (user !== pageUser()) return
    emptyPage(t.signingOut)
    forgetUser()
    void loggingOut.then(() => location.assign(`${basePath}/`))
  }
  listDrafts()
  addEventListener('pagehide', unlistDrafts)
}
