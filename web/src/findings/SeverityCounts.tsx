import type { Schemas } from '../api/types'
import { SeverityTag } from './SeverityTag'
import { t } from './text'

const severities = ['error', 'warning', 'info'] as const

export function SeverityCounts({ counts }: { counts: Schemas['FindingCounts'] }) {
  return severities.map(
    (severity) =>
      counts[severity] > 0 && (
        <SeverityTag key={severity} severity={severity}>
          {t.counts[severity](counts[severity])}
        </SeverityTag>
      ),
  )
}
