import { useSyncExternalStore } from 'react'
import { basePath } from '../api/base'

const key = `berth.token${basePath}`
const listeners = new Set<() => void>()
let expired = false

function store(value?: string) {
  if (value) localStorage.setItem(key, value)
  else localStorage.removeItem(key)
  listeners.forEach((listener) => listener())
}

/** The bearer token, shared by the browser's tabs so that a link can be opened in a new one. */
export const token = {
  get: () => localStorage.getItem(key),
  set: store,
  hasExpired: () => expired,
  /** Drafts stay, for when the user is back. */
  expire() {
    expired = true
    store()
  },
}

export function signOut() {
  localStorage.removeItem(key)
  sessionStorage.clear()
  location.assign(`${basePath}/`)
}

function subscribe(listener: () => void) {
  listeners.add(listener)
  addEventListener('storage', listener)
  return () => {
    listeners.delete(listener)
    removeEventListener('storage', listener)
  }
}

export const useToken = () => useSyncExternalStore(subscribe, token.get)
