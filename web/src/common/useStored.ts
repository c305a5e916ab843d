import { useState } from 'react'
import { store, stored } from '../session/storage'

export { store, stored }

/** The user's state that lasts as long as the browser's tab, through reloads. A component keeps one key for life. */
export function useStored<T>(key: string, initial: T) {
  const [value, setValue] = useState(() => (stored(key) as T | null) ?? initial)
  const set = (next: T) => {
    setValue(next)
    store(key, next)
  }
  return [value, set] as const
}
