import { api, asStream } from '../api/client'
import { queryClient, refresh, writing } from '../api/queryClient'
import { clustersQuery } from '../api/reads'
import type { Schemas } from '../api/types'
import { useStream } from '../api/useStream'

/** Keeps what is shown of a cluster up to date. */
export function useLiveChanges(cluster: string) {
  const readAgain = () => {
    void refresh(cluster)
    void queryClient.reread({ queryKey: clustersQuery.queryKey }) // the cluster may have gone, or come back
  }
  useStream(cluster, {
    open: (signal) => api.GET('/k8s/cluster/{cluster}/events', { ...asStream, params: { path: { cluster } }, signal }),
    onEvent(event, data, resumed) {
      if (event === 'ready' && resumed) readAgain()
      // A write's own signal can overtake its reply, and would look like someone else's change.
      if (event === 'change' && !queryClient.isMutating({ mutationKey: writing }))
        void refresh(cluster, data as Schemas['ChangeSignal'])
    },
    onBreak: readAgain,
  })
}
