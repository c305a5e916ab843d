// What a user keeps in a tab. Each key names its user, so it waits for them through an expiry and reaches nobody else.
import { basePath } from '../api/base'
import { pageUser } from './token'

const format = 2

const prefix = () => `berth.v${format}${basePath}.${pageUser() ?? ''}.`

const keysIn = (storage: Storage) => Object.keys(storage).filter((key) => key.startsWith(prefix()))

const read = (storage: Storage, key: string): unknown => JSON.parse(storage.getItem(key) ?? 'null')

export const stored = (key: string) => read(sessionStorage, prefix() + key)

export function store(key: string, value: unknown) {
  if (value === undefined || value === null) sessionStorage.removeItem(prefix() + key)
  else sessionStorage.setItem(prefix() + key, JSON.stringify(value))
  listDrafts()
}

/** The keys of this tab that hold an open form, or edits. */
function draftsHere() {
  const holdsEdits = (key: string) => !!(stored(key) as { edits?: unknown[] }).edits?.length
  return keysIn(sessionStorage)
    .map((key) => key.slice(prefix().length))
    .filter((key) => key.startsWith('form.') || holdsEdits(key))
}

// A tab cannot read another's session storage, nor ask one that sleeps, so each lists its drafts in the local storage.
const tab = Math.random().toString(36).slice(2)

export const unlistDrafts = () => localStorage.removeItem(prefix() + tab)

export function listDrafts() {
  const drafts = draftsHere()
  if (drafts.length > 0) localStorage.setItem(prefix() + tab, JSON.stringify(drafts))
  else unlistDrafts()
}

/** The user's drafts in every open tab. */
export const allDrafts = () =>
  keysIn(localStorage).flatMap((list) =>
    (read(localStorage, list) as string[]).map((key) => ({ key, here: list === prefix() + tab })),
  )

export function forgetUser() {
  for (const storage of [sessionStorage, localStorage]) keysIn(storage).forEach((key) => storage.removeItem(key))
}
