import { useSearchParams } from 'react-router'

/** Part of a view's state, kept in the URL's query. An empty value is left out of it. */
export function useUrlState<Key extends string>(keys: readonly Key[]) {
  const [params, setParams] = useSearchParams()
  const state = Object.fromEntries(keys.map((key) => [key, params.get(key) ?? ''])) as Record<Key, string>
  const change = (changes: Partial<Record<Key, string>>) => {
    const next = new URLSearchParams(location.search)
    for (const [key, value] of Object.entries<string | undefined>(changes)) {
      if (value) next.set(key, value)
      else next.delete(key)
    }
    setParams(next, { replace: true })
  }
  return [state, change] as const
}

/** Past the end of any list, and yet a number that the server takes. */
const highestPage = 1_000_000

export const pageNumber = (text: string) => Math.min(highestPage, Math.max(1, Number.parseInt(text) || 1))
