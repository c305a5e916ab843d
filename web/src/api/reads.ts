// Reads that several pages share. Keys that begin with "live" and a cluster are refreshed when that cluster changes.
import { keepPreviousData, queryOptions } from '@tanstack/react-query'
import { api, dataOf } from './client'
import type { operations } from './schema'

const minute = 60_000

export const meQuery = queryOptions({ queryKey: ['me'], queryFn: () => dataOf(api.GET('/auth/me')), staleTime: minute })

export const clustersQuery = queryOptions({
  queryKey: ['clusters'],
  queryFn: async () => (await dataOf(api.GET('/k8s/clusters'))).rows,
  // The cluster on show is asked about sooner if its change stream breaks.
  refetchInterval: ({ state }) => (state.data?.every(({ ready }) => ready) ? minute : minute / 4),
})

export const kindsQuery = (cluster: string) =>
  queryOptions({
    queryKey: ['kinds', cluster],
    queryFn: async () => (await dataOf(api.GET('/k8s/cluster/{cluster}/kinds', { params: { path: { cluster } } }))).rows,
    staleTime: minute,
  })

export const namespacesQuery = (cluster: string) =>
  queryOptions({
    queryKey: ['namespaces', cluster],
    queryFn: async () => {
      const { rows } = await dataOf(api.GET('/k8s/cluster/{cluster}/namespaces', { params: { path: { cluster } } }))
      return rows.map((row) => row.name)
    },
    staleTime: minute,
    refetchOnWindowFocus: false, // for a limited user this asks about every namespace
  })

export const suggestionsQuery = (cluster: string) =>
  queryOptions({
    queryKey: ['suggestions', cluster],
    queryFn: () => dataOf(api.GET('/k8s/cluster/{cluster}/suggestions', { params: { path: { cluster } } })),
    staleTime: minute / 4,
  })

export type WorkloadQuery = NonNullable<operations['listWorkloads']['parameters']['query']>

export const workloadsQuery = (cluster: string, query: WorkloadQuery) =>
  queryOptions({
    queryKey: ['live', cluster, 'workloads', query],
    queryFn: ({ signal }) =>
      dataOf(api.GET('/k8s/cluster/{cluster}/workloads', { params: { path: { cluster }, query }, signal })),
    placeholderData: keepPreviousData,
  })

export const nodesQuery = (cluster: string, query: operations['listNodes']['parameters']['query']) =>
  queryOptions({
    queryKey: ['nodes', cluster, query],
    queryFn: ({ signal }) => dataOf(api.GET('/k8s/cluster/{cluster}/nodes', { params: { path: { cluster }, query }, signal })),
  })
