import { useDocumentVisibility } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { useEffect } from 'react'
import { api, asStream, eventsOf } from '../api/client'
import { queryClient } from '../api/queryClient'
import { Refusal } from '../api/refusal'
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

const reconnectAfter = 2_000

/** Someone else may resume or undo a batch that is at rest. That is signalled only where it writes to this cluster. */
const pollEvery = { changed: 10_000, quiet: 300_000 }

/** A batch, which is followed while its job runs. A hidden tab lets go of its stream: browsers allow a host six connections. */
export function useBatch(id: string) {
  const read = useQuery({
    ...batchQuery(id),
    refetchInterval: ({ state }) => state.data?.state !== 'running' && pollEvery[state.isInvalidated ? 'changed' : 'quiet'],
  })
  const follows = useDocumentVisibility() === 'visible' && read.data?.state === 'running'
  useEffect(() => {
    if (!follows) return
    const stop = new AbortController()
    void follow(id, stop.signal)
    return () => stop.abort()
  }, [id, follows])
  return read
}

async function follow(id: string, signal: AbortSignal) {
  while (!signal.aborted) {
    // When the stream fails, the read that follows shows why.
    await listen(id, signal).catch(() => (signal.aborted ? undefined : queryClient.refetchQueries(batchQuery(id))))
    await new Promise((resume) => setTimeout(resume, reconnectAfter))
  }
}

async function listen(batch: string, signal: AbortSignal) {
  const { queryKey } = batchQuery(batch)
  const answer = api.GET('/k8s/bulk/batches/{batch}', { ...asStream, params: { path: { batch } }, signal })
  for await (const { event, data } of eventsOf(answer)) {
    if (event === 'error') throw Refusal.from(data)
    if (event === 'done') queryClient.setQueryData(queryKey, data as Batch)
    if (event === 'progress') queryClient.setQueryData(queryKey, (held) => held && advanced(held, data as Progress))
  }
}

function advanced(batch: Batch, { wave, waves, total, updates }: Progress): FollowedBatch {
  const rows = batch.rows.slice(0, total)
  for (const { index, row } of updates) rows[index] = row
  return { ...batch, rows, progress: { wave, waves } }
}
