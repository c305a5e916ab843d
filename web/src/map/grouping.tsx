import { Select } from '@mantine/core'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { api, dataOf } from '../api/client'
import { suggestionsQuery } from '../api/reads'
import { useUrlState } from '../common/useUrlState'
import { zoneKey } from '../rules/conditions'
import { useCluster } from '../shell/links'
import { t } from './text'

function useGroupLabel() {
  const [{ by }, change] = useUrlState(['by'])
  return [by || zoneKey, (label: string | null) => change({ by: label ?? '' })] as const
}

/** Every node's name, by the label that the address names. A new total has them read again at once. */
export function useNodeGroups(total?: number) {
  const [cluster, [label]] = [useCluster(), useGroupLabel()]
  return useQuery({
    queryKey: ['groups', cluster, label, total],
    async queryFn({ signal }) {
      const params = { path: { cluster }, query: { label } }
      return { label, groups: (await dataOf(api.GET('/k8s/cluster/{cluster}/nodes/groups', { params, signal }))).rows }
    },
    placeholderData: keepPreviousData,
    refetchInterval: 30_000,
  })
}

export function GroupBySelect() {
  const [label, setLabel] = useGroupLabel()
  const { topologyKeys = [], labels = [] } = useQuery(suggestionsQuery(useCluster())).data ?? {}
  const keys = new Set([label, ...[...topologyKeys, ...labels].map(({ key }) => key)])
  return (
    <Select size="xs" w={225} searchable limit={100} aria-label={t.groupBy} data={[...keys]} value={label} onChange={setLabel} />
  )
}
