import { keepPreviousData, queryOptions } from '@tanstack/react-query'
import { api, dataOf } from '../api/client'
import type { operations } from '../api/schema'
import { readBatch } from '../bulk/job'

/** Two lists stand side by side, so their pages are short. */
export const perPage = 10

/** Batches, pods and policies change with no signal. */
const pollEvery = 5_000

export const editsQuery = (cluster: string, query: operations['listEdits']['parameters']['query']) =>
  queryOptions({
    queryKey: ['live', cluster, 'edits', query],
    queryFn: ({ signal }) => dataOf(api.GET('/k8s/cluster/{cluster}/edits', { params: { path: { cluster }, query }, signal })),
    placeholderData: keepPreviousData,
    refetchInterval: pollEvery,
  })

/** All of them at once: one that needs attention may be on any page. */
export const batchesQuery = (cluster: string) =>
  queryOptions({
    queryKey: ['batches', cluster],
    queryFn: ({ signal }) => dataOf(api.GET('/k8s/bulk/batches', { params: { query: { cluster, perPage: 10_000 } }, signal })),
    refetchInterval: pollEvery,
    staleTime: 0,
  })

export const batchQuery = (batch: string) =>
  queryOptions({
    queryKey: ['batch', batch],
    queryFn: ({ signal }) => readBatch(batch, signal),
    structuralSharing: false, // comparing thousands of rows costs more than drawing a page of them
    gcTime: 0,
  })
