import { Button, Checkbox, Group, Stack } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useSearchParams } from 'react-router'
import { clustersQuery, workloadsQuery } from '../api/reads'
import type { Target } from '../api/types'
import { Literals } from '../common/Literal'
import { Panel } from '../common/Panel'
import { useUrlState } from '../common/useUrlState'
import { useCluster } from '../shell/links'
import { filterKeys, queryOf } from '../workloads/filter'
import { Filters } from '../workloads/Filters'
import { t } from './text'

/** The clusters and the filter, from the URL. Until others are chosen, it is the cluster in the bar. */
export function useChoice() {
  const cluster = useCluster()
  const [params, setParams] = useSearchParams()
  const [filter, setFilter] = useUrlState(filterKeys)
  const clusters = params.has('in') ? params.getAll('in').filter(Boolean) : [cluster]
  const setClusters = (names: string[]) => {
    const others = [...params].filter(([key]) => key !== 'in')
    setParams([...others, ...(names.length > 0 ? names : ['']).map((name): [string, string] => ['in', name])], { replace: true })
  }
  return { clusters, setClusters, filter, setFilter }
}

export function TargetsPanel({ ticked, onUntick }: { ticked: Target[]; onUntick: () => void }) {
  if (ticked.length === 0) return <ByFilter />
  const untick = (
    <Button variant="subtle" size="compact-sm" onClick={onUntick}>
      {t.useFilters}
    </Button>
  )
  return (
    <Panel title={t.which} hint={t.ticked(ticked.length)} action={untick}>
      <Literals names={ticked.map(({ cluster, kind, ns, name }) => `${cluster} · ${kind} ${ns}/${name}`)} limit={30} />
    </Panel>
  )
}

function ByFilter() {
  const { clusters, setClusters, filter, setFilter } = useChoice()
  const all = useQuery(clustersQuery).data ?? []
  const [first = ''] = clusters
  const sample = useQuery({ ...workloadsQuery(first, { ...queryOf(filter), perPage: 1 }), enabled: !!first })
  return (
    <Panel title={t.which} hint={first && sample.data ? t.matching(sample.data.count, first) : '\u00a0'}>
      <Stack gap="sm">
        <Checkbox.Group label={t.clusters} value={clusters} onChange={setClusters}>
          <Group mt={6}>
            {all.map(({ name }) => (
              <Checkbox key={name} value={name} label={name} />
            ))}
          </Group>
        </Checkbox.Group>
        <Filters expanded filter={filter} errors={sample.error?.byField()} onChange={setFilter} />
      </Stack>
    </Panel>
  )
}
