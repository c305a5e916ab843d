import { Button, Checkbox, Group, Select, Stack } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Search, SlidersHorizontal } from 'lucide-react'
import { useState } from 'react'
import { kindsQuery, namespacesQuery } from '../api/reads'
import type { FieldErrors } from '../api/refusal'
import type { Schemas } from '../api/types'
import { quiet } from '../common/IconButton'
import { boxWidth, SettledInput } from '../common/SettledInput'
import { t as common } from '../common/text'
import { useCluster } from '../shell/links'
import { type Filter, noFilter } from './filter'
import { t } from './text'

const examples = { selector: 'tier=web', references: 'pool=spot', runningOn: 'disk=nvme' }
const finer = ['selector', 'references', 'runningOn'] as const

/** Namesakes, such as two StatefulSets, are told apart by their group. */
function kindChoices(kinds: Schemas['Kind'][]) {
  const workloads = kinds.filter((kind) => kind.workload)
  return workloads.map(({ kind, group }) => (workloads.filter((k) => k.kind === kind).length > 1 ? `${kind}.${group}` : kind))
}

interface Props {
  filter: Filter
  errors?: FieldErrors
  /** Show every filter from the start. */
  expanded?: boolean
  onChange: (changes: Partial<Filter>) => void
}

export function Filters({ filter, errors = {}, expanded = false, onChange }: Props) {
  const cluster = useCluster()
  const namespaces = useQuery(namespacesQuery(cluster)).data
  const kinds = new Set([...kindChoices(useQuery(kindsQuery(cluster)).data ?? []), filter.kind].filter(Boolean))
  const [open, setOpen] = useState(expanded || finer.some((key) => filter[key]))
  const bind = (key: keyof Filter) => ({
    value: filter[key],
    error: errors[key],
    onChange: (text: string) => onChange({ [key]: text }),
  })
  return (
    <Stack gap="xs">
      <Group gap="xs" align="flex-start">
        <SettledInput
          {...bind('q')}
          aria-label={t.search}
          placeholder={t.search}
          leftSection={<Search size={15} />}
          {...boxWidth(260)}
        />
        <SettledInput
          {...bind('ns')}
          aria-label={common.namespace}
          placeholder={t.allNamespaces}
          data={namespaces}
          {...boxWidth(190)}
        />
        <Select
          aria-label={common.kind}
          data={[{ value: '', label: t.allKinds }, ...kinds]}
          value={filter.kind}
          onChange={(kind) => onChange({ kind: kind ?? '' })}
          {...boxWidth(190)}
        />
        <Checkbox
          label={t.onlyPending}
          checked={!!filter.pending}
          onChange={(event) => onChange({ pending: event.target.checked ? 'true' : '' })}
          m={8}
        />
        {!expanded && (
          <Button {...quiet} leftSection={<SlidersHorizontal size={15} />} aria-expanded={open} onClick={() => setOpen(!open)}>
            {t.moreFilters}
          </Button>
        )}
        {Object.values(filter).some(Boolean) && (
          <Button variant="subtle" onClick={() => onChange(noFilter)}>
            {common.clearFilters}
          </Button>
        )}
      </Group>
      {open && (
        <Group gap="xs" align="flex-start">
          {finer.map((key, i) => (
            <SettledInput
              key={key}
              {...bind(key)}
              label={t[key]}
              placeholder={common.example(examples[key])}
              {...boxWidth(i ? 190 : 260)}
            />
          ))}
        </Group>
      )}
    </Stack>
  )
}
