import { useState } from 'react'

/** Follows a value, but keeps the last one while hold is set. */
export function useHeld<T>(value: T, hold: boolean) {
  const [held, setHeld] = useState(value)
  if (!hold && held !== value) setHeld(value)
  return hold ? held : value
}
