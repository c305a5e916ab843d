import { Button, Group, SegmentedControl } from '@mantine/core'
import type { FieldErrors } from '../api/refusal'
import { Notice } from '../common/Notice'
import { Filters } from '../workloads/Filters'
import { t } from './text'
import { useView } from './useView'

const choices = (labels: Record<string, string>) => Object.entries(labels).map(([value, label]) => ({ value, label }))

export function ViewFilters({ errors }: { errors?: FieldErrors }) {
  const { view, filter, narrow } = useView()
  const showAll = (
    <Button size="xs" variant="default" onClick={() => narrow({ workload: '', kind: '', ns: '' })}>
      {t.showAll}
    </Button>
  )
  return (
    <>
      <Group gap="xs">
        <SegmentedControl
          aria-label={t.scope}
          data={choices(t.scopes)}
          value={view.all ? 'all' : 'one'}
          onChange={(scope) => narrow({ all: scope === 'all' ? 'true' : '' })}
        />
        <SegmentedControl
          aria-label={t.severity}
          data={choices({ any: t.anySeverity, ...t.severities })}
          value={view.severity || 'any'}
          onChange={(severity) => narrow({ severity: severity === 'any' ? '' : severity })}
        />
      </Group>
      {view.workload ? (
        <Notice tone="neutral" action={showAll}>
          {t.onlyOf(view.workload)}
        </Notice>
      ) : (
        <Filters filter={filter} errors={errors} onChange={narrow} />
      )}
    </>
  )
}
