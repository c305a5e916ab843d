import { RefreshCw } from 'lucide-react'
import type { Schemas, Target } from '../api/types'
import { Notice } from '../common/Notice'
import { homeOf } from '../shell/links'
import { t } from './text'

interface Props {
  target: Target
  restarts: boolean
  rollout?: Schemas['RolloutPreview'] | null
}

/** Whether a write starts a rollout. Only a workload has one, so of a node or a policy, "no" would falsely reassure. */
export function Restarts({ target, restarts, rollout }: Props) {
  if (homeOf(target) !== 'workloads') return null
  return (
    <Notice tone={restarts ? 'info' : 'neutral'} icon={RefreshCw}>
      {restarts ? t.restartsHint : t.noRestartHint} {restarts && rollout && t.budget(rollout.surge, rollout.unavailable)}
    </Notice>
  )
}
