import { useDocumentVisibility } from '@mantine/hooks'
import { useEffect } from 'react'
import { api, asStream, eventsOf } from '../api/client'
import { queryClient, refresh, writing } from '../api/queryClient'
import { clustersQuery } from '../api/reads'
import { Refusal } from '../api/refusal'
import type { Schemas } from '../api/types'

const reconnectAfter = 5_000

/** To find that someone may list nothing, Berth asks about every namespace. */
const reconnectRefusedAfter = 300_000

/** Keeps what is shown of a cluster up to date. A hidden tab lets go of its stream: browsers allow a host six connections. */
export function useLiveChanges(cluster: string) {
  const visible = useDocumentVisibility() === 'visible'
  useEffect(() => {
    if (!cluster || !visible) return
    const stop = new AbortController()
    void follow(cluster, stop.signal)
    return () => stop.abort()
  }, [cluster, visible])
}

async function follow(cluster: string, signal: AbortSignal) {
  while (!signal.aborted) {
    // When the stream fails, the reads that follow show why.
    const refused = await listen(cluster, signal).catch(
      (error: unknown) => error instanceof Refusal && error.reason === 'Forbidden',
    )
    await new Promise((resume) => setTimeout(resume, refused ? reconnectRefusedAfter : reconnectAfter))
    void refresh(cluster)
  }
}

async function listen(cluster: string, signal: AbortSignal) {
  const answer = api.GET('/k8s/cluster/{cluster}/events', { ...asStream, params: { path: { cluster } }, signal })
  for await (const { event, data } of eventsOf(answer)) {
    // A write's own signal can overtake its reply, and would look like someone else's change.
    if (event === 'change' && !queryClient.isMutating({ mutationKey: writing }))
      void refresh(cluster, data as Schemas['ChangeSignal'])
  }
  void queryClient.invalidateQueries(clustersQuery) // the cluster may have gone
}
