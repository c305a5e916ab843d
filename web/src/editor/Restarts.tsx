import { RefreshCw } from 'lucide-react'
import { use } from 'react'
import type { Schemas, Target } from '../api/types'
import { Notice } from '../common/Notice'
import { homeOf } from '../shell/links'
import { EditorContext } from './context'
import { t } from './text'

interface Props {
  /** By default, the object in the editor. */
  target?: Target
  restarts: boolean
  rollout?: Schemas['RolloutPreview'] | null
}

/** Whether a write starts a rollout. Only a workload has one, so of a node or a policy, "no" would falsely reassure. */
export function Restarts({ target, restarts, rollout }: Props) {
  const written = target ?? use(EditorContext)?.target
  if (!written || homeOf(written) !== 'workloads') return null
  return (
    <Notice tone={restarts ? 'info' : 'neutral'} icon={RefreshCw}>
      {restarts ? t.restartsHint : t.noRestartHint} {restarts && rollout && t.budget(rollout.surge, rollout.unavailable)}
    </Notice>
  )
}
