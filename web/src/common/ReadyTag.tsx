import { CircleCheck, CircleDashed, CircleX } from 'lucide-react'
import { Tag } from './Tag'
import { t } from './text'

/** stale says that the latest read failed. What was ready before that may not be now. */
export function ReadyTag({ ready, stale, why }: { ready: boolean; stale: boolean; why?: string }) {
  if (stale) return <Tag icon={CircleDashed}>{t.unknown}</Tag>
  return (
    <Tag tone={ready ? 'good' : 'danger'} icon={ready ? CircleCheck : CircleX} title={why}>
      {ready ? t.ready : t.notReady}
    </Tag>
  )
}
