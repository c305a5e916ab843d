import { useSyncExternalStore } from 'react'
import { basePath } from '../api/base'

const key = `berth.token${basePath}`
const listeners = new Set<() => void>()
let expired = false

/**
 * Whose token this is: a name, and the cluster if it stands for a Kubernetes token. It is read from the claims,
 * since a tab cannot go on showing one user's data while it asks the server who the next one is.
 */
function holderOf(bearer: string | null) {
  try {
    const claims = (bearer?.split('.')[1] ?? '').replaceAll('-', '+').replaceAll('_', '/')
    const { sub = '', cluster = '' } = JSON.parse(atob(claims)) as { sub?: string; cluster?: string }
    return JSON.stringify([sub, cluster])
  } catch {
    return undefined
  }
}

let user = holderOf(localStorage.getItem(key))

/** The user of this page load: the first to be signed in during it. All that the page holds in memory is theirs. */
export const pageUser = () => (user ??= holderOf(localStorage.getItem(key)))

function isAnothers() {
  const holder = holderOf(localStorage.getItem(key))
  return !!holder && holder !== pageUser()
}

const notify = () => listeners.forEach((listener) => listener())

addEventListener('storage', (event) => (event.key ?? key) === key && notify())
// A page that the Back button restores has missed the events.
addEventListener('pageshow', (event) => event.persisted && notify())

function store(value?: string) {
  if (value) localStorage.setItem(key, value)
  else localStorage.removeItem(key)
  notify()
}

/** The bearer token, shared by the browser's tabs so that a link can be opened in a new one. */
export const token = {
  /** Another user's token is never given out, so nothing that this page holds can be sent in their name. */
  get: () => (isAnothers() ? null : localStorage.getItem(key)),
  set: store,
  isAnothers,
  hasExpired: () => expired,
  /** Drafts stay, for when the user is back. */
  expire() {
    expired = true
    store()
  },
  subscribe: (listener: () => void) => {
    listeners.add(listener)
    return () => listeners.delete(listener)
  },
}

export const useToken = () => useSyncExternalStore(token.subscribe, token.get)
