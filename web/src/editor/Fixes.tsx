import { useQueries } from '@tanstack/react-query'
import { previewQuery } from '../api/object'
import type { Schemas } from '../api/types'
import { Rejections } from '../map/Rejections'
import { useEditor } from './context'
import { FixButton } from './FixButton'
import { t } from './text'

const mostTried = 12

/**
 * The reasons why nodes are ruled out, with their fixes. A node is listed under the first filter that it fails,
 * so lifting one may gain nothing: each fix is previewed, and those that place pods come first.
 */
export function Fixes({ placement }: { placement: Schemas['Placement'] }) {
  const { subject, scoped } = useEditor()
  const tried = placement.rejected.filter(({ fix }) => fix.length > 0).slice(0, mostTried)
  const trials = useQueries({
    queries: tried.map(({ fix }) => {
      // The object may change while this is on its way.
      const options = previewQuery({ ...subject, edits: scoped(fix).map((edit) => ({ ...edit, ifPresent: true })) })
      return { ...options, queryKey: ['trial', ...options.queryKey], staleTime: 30_000 }
    }),
  })
  const settled = trials.every((trial) => !trial.isPending)
  const placed = (rejection: Schemas['Rejection']) => trials[tried.indexOf(rejection)]?.data?.after?.placeable
  const helps = (rejection: Schemas['Rejection']) => (placed(rejection) ?? 0) > placement.placeable
  const outcome = (rejection: Schemas['Rejection']) => {
    const pods = placed(rejection)
    if (pods === undefined || placement.placeable >= placement.replicas) return undefined
    return helps(rejection) ? t.fixPlaces(pods, placement.replicas) : t.fixNotEnough
  }
  return (
    <Rejections
      rejected={placement.rejected.toSorted((a, b) => (settled ? (placed(b) ?? -1) - (placed(a) ?? -1) : 0))}
      under={(rejection) => settled && <FixButton fix={rejection.fix} outcome={outcome(rejection)} advised={helps(rejection)} />}
    />
  )
}
