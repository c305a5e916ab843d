import { QueryClient } from '@tanstack/react-query'
import type { Refusal } from './refusal'

declare module '@tanstack/react-query' {
  interface Register {
    defaultError: Refusal
  }
}

export const queryClient = new QueryClient({
  defaultOptions: {
    // A refusal is shown at once, with a button to try again. Berth is often on loopback, so being offline means nothing.
    queries: { retry: false, staleTime: 2_000, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
})

/** Reads afresh whatever is shown of a cluster. A slow read is left to finish, or a busy cluster would starve it. */
export const refresh = (cluster: string) =>
  queryClient.invalidateQueries({ queryKey: ['live', cluster] }, { cancelRefetch: false })
