import { CircleCheck, CircleX } from 'lucide-react'
import { Tag } from './Tag'
import { t } from './text'

export function ReadyTag({ ready, why }: { ready: boolean; why?: string }) {
  return (
    <Tag tone={ready ? 'good' : 'danger'} icon={ready ? CircleCheck : CircleX} title={why}>
      {ready ? t.ready : t.notReady}
    </Tag>
  )
}
