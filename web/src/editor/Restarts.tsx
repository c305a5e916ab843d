import { RefreshCw } from 'lucide-react'
import type { Schemas } from '../api/types'
import { Notice } from '../common/Notice'
import { homeOf } from '../shell/links'
import { useEditor } from './context'
import { t } from './text'

/** Whether a write starts a rollout. Only a workload has one, so of a node or a policy, "no" would falsely reassure. */
export function Restarts({ restarts, rollout }: { restarts: boolean; rollout?: Schemas['RolloutPreview'] | null }) {
  if (homeOf(useEditor().target) !== 'workloads') return null
  return (
    <Notice tone={restarts ? 'info' : 'neutral'} icon={RefreshCw}>
      {restarts ? t.restartsHint : t.noRestartHint} {restarts && rollout && t.budget(rollout.surge, rollout.unavailable)}
    </Notice>
  )
}
