import type { Query } from '@tanstack/react-query'
import { RecoveringClient } from './recovery'
import type { Refusal } from './refusal'
import type { Schemas, Target } from './types'

declare module '@tanstack/react-query' {
  interface Register {
    defaultError: Refusal
  }
}

export const queryClient = new RecoveringClient({
  defaultOptions: {
    // Berth is often on loopback, so being offline means nothing.
    queries: { retry: false, staleTime: 2_000, networkMode: 'always' },
    mutations: { networkMode: 'always' },
  },
})

/** The key of a write to one object. It refreshes the cluster itself when it ends. */
export const writing = ['write']

/** The key of what is too dear to read at each change. It is only marked, and read when its interval comes round. */
export const outdatable = 'outdatable'

/** Reads afresh the lists of a cluster, and those of its objects that may have changed. */
export function refresh(cluster: string, signal?: Schemas['ChangeSignal']) {
  const named = ({ ns, name }: Target) => signal?.changes.some((change) => change.ns === ns && (change.name ?? name) === name)
  const predicate = ({ queryKey: [, , kind, target] }: Query) =>
    kind !== 'object' || !signal || signal.resync || !!named(target as Target)
  void queryClient.invalidateQueries({ queryKey: [outdatable], refetchType: 'none' })
  return queryClient.reread({ queryKey: ['live', cluster], predicate })
}
