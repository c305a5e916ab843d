import type { Severity } from '../api/types'
import { toneIcons } from '../common/Notice'
import { Tag } from '../common/Tag'

const tones = { error: 'danger', warning: 'warn', info: 'info' } as const

export function SeverityTag({ severity, children }: { severity: Severity; children: string }) {
  return (
    <Tag tone={tones[severity]} icon={toneIcons[tones[severity]]}>
      {children}
    </Tag>
  )
}
