import { hashKey, useQuery } from '@tanstack/react-query'
import { api, dataOf } from '../api/client'
import { outdatable } from '../api/queryClient'
import { pageNumber, useUrlState } from '../common/useUrlState'
import { useCluster } from '../shell/links'
import type { Asked } from './question'

/** Rows are tall, and a drain's command stands below them. */
export const perPage = 20

/** A grid may take seconds, so it is still there on the way back from one of its cells. */
const keepGridFor = 300_000

/** The answer as of the time of asking. A change in the cluster marks it as stale, and asks nothing. */
export function useAnswer(asked: Asked, enabled: boolean) {
  const cluster = useCluster()
  const [{ page, q }] = useUrlState(['page', 'q'])
  const body = { ...asked, add: asked.add.filter(({ like }) => like) }
  // A grid shows no rows.
  const query = asked.each ? { perPage: 1 } : { q, page: pageNumber(page), perPage }
  const question = hashKey([cluster, body])
  return useQuery({
    queryKey: [outdatable, 'whatif', question, query],
    queryFn: ({ signal }) =>
      dataOf(api.POST('/k8s/cluster/{cluster}/whatif', { params: { path: { cluster }, query }, body, signal })),
    enabled,
    // One page may stand in for another. The answer to another question never does.
    placeholderData: (shown, last) => (last?.queryKey[2] === question ? shown : undefined),
    staleTime: Infinity,
    gcTime: asked.each ? keepGridFor : 0,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
    structuralSharing: false, // comparing thousands of names costs more than drawing them
  })
}

export type AnswerRead = ReturnType<typeof useAnswer>
