import { queryOptions } from '@tanstack/react-query'
import { api, dataOf } from './client'
import { outdatable } from './queryClient'
import type { operations } from './schema'

export type FindingsQuery = NonNullable<operations['listFleetFindings']['parameters']['query']>

/** Asks one cluster, or with none, all. */
export function getFindings<As extends 'json' | 'blob'>(
  cluster: string | undefined,
  query: FindingsQuery,
  init: { parseAs: As; signal?: AbortSignal },
) {
  return cluster === undefined
    ? api.GET('/k8s/findings', { params: { query }, ...init })
    : api.GET('/k8s/cluster/{cluster}/findings', { params: { path: { cluster }, query }, ...init })
}

export const readFindings = (cluster: string | undefined, query: FindingsQuery, signal: AbortSignal) =>
  dataOf(getFindings(cluster, query, { parseAs: 'json', signal }))

/** Nodes, budgets and other clusters change with no signal. */
const pollEvery = { changed: 10_000, quiet: 60_000 }

/** Findings without their fixes. They take simulation, so any number of changes leads to one read, a little later. */
export const findingsQuery = (cluster: string | undefined, query: FindingsQuery) =>
  queryOptions({
    queryKey: [outdatable, 'findings', cluster, query],
    queryFn: ({ signal }) => readFindings(cluster, { ...query, quick: true }, signal),
    refetchInterval: ({ state }) => pollEvery[state.isInvalidated ? 'changed' : 'quiet'],
    staleTime: pollEvery.changed,
    refetchOnMount: 'always', // the user may be back from fixing one
  })
