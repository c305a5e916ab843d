import { useState } from 'react'

const slot = (key: string) => `berth.v1.${key}`

export function store(key: string, value: unknown) {
  sessionStorage.setItem(slot(key), JSON.stringify(value))
}

export const stored = (key: string): unknown => JSON.parse(sessionStorage.getItem(slot(key)) ?? 'null')

/** State that lasts as long as the browser's tab, through reloads. A component keeps one key for life. */
export function useStored<T>(key: string, initial: T) {
  const [value, setValue] = useState(() => (stored(key) as T | null) ?? initial)
  const set = (next: T) => {
    setValue(next)
    store(key, next)
  }
  return [value, set] as const
}
