import { useQuery } from '@tanstack/react-query'
import { api, asStream } from '../api/client'
import { queryClient } from '../api/queryClient'
import { useStream } from '../api/useStream'
import type { Row } from '../bulk/job'
import { batchQuery } from './queries'
import type { Batch, FollowedBatch } from './state'

/** The data of a progress event, which Swagger 2.0 has no way to describe. */
interface Progress {
  wave: number
  waves: number
  total: number
  updates: { index: number; row: Row }[]
}

/** Someone else may resume or undo a batch that is at rest. That is signalled only where it writes to this cluster. */
const pollEvery = { changed: 10_000, quiet: 300_000 }

/** A batch, which is followed while its job runs. */
export function useBatch(batch: string) {
  const { queryKey } = batchQuery(batch)
  const read = useQuery({
    ...batchQuery(batch),
    refetchInterval: ({ state }) => state.data?.state !== 'running' && pollEvery[state.isInvalidated ? 'changed' : 'quiet'],
  })
  useStream(read.data?.state === 'running' && batch, {
    open: (signal) => api.GET('/k8s/bulk/batches/{batch}', { ...asStream, params: { path: { batch } }, signal }),
    onEvent(event, data) {
      if (event === 'done') queryClient.setQueryData(queryKey, data as Batch)
      if (event === 'progress') queryClient.setQueryData(queryKey, (held) => held && advanced(held, data as Progress))
    },
    onBreak: () => void queryClient.reread({ queryKey }),
  })
  return read
}

function advanced(batch: Batch, { wave, waves, total, updates }: Progress): FollowedBatch {
  const rows = batch.rows.slice(0, total)
  for (const { index, row } of updates) rows[index] = row
  return { ...batch, rows, progress: { wave, waves } }
}
