import { keepPreviousData, queryOptions } from '@tanstack/react-query'
import { api, dataOf } from '../api/client'
import { outdatable } from '../api/queryClient'
import type { operations } from '../api/schema'
import { readBatch } from '../bulk/job'

/** Two lists stand side by side, so their pages are short. */
export const perPage = 10

/** A batch shows in the change stream only by its writes, so the list is read after a change, and while one runs. */
const pollEvery = 5_000

export const editsQuery = (cluster: string, query: operations['listEdits']['parameters']['query']) =>
  queryOptions({
    queryKey: ['live', cluster, 'edits', query],
    queryFn: ({ signal }) => dataOf(api.GET('/k8s/cluster/{cluster}/edits', { params: { path: { cluster }, query }, signal })),
    placeholderData: keepPreviousData,
  })

/** All of them at once: one that needs attention may be on any page. */
export const batchesQuery = (cluster: string) =>
  queryOptions({
    queryKey: [outdatable, 'batches', cluster],
    queryFn: ({ signal }) => dataOf(api.GET('/k8s/bulk/batches', { params: { query: { cluster, perPage: 10_000 } }, signal })),
    refetchInterval: ({ state }) =>
      (state.isInvalidated || !!state.data?.rows.some((batch) => batch.state === 'running')) && pollEvery,
    staleTime: 0,
  })

export const batchQuery = (batch: string) =>
  queryOptions({
    queryKey: [outdatable, 'batch', batch],
    queryFn: ({ signal }) => readBatch(batch, signal),
    structuralSharing: false, // comparing thousands of rows costs more than drawing a page of them
    gcTime: 0,
  })
