import { Anchor, Group, Stack, Table } from '@mantine/core'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { Search, SearchX, Tags } from 'lucide-react'
import { Link } from 'react-router'
import { nodesQuery } from '../api/reads'
import type { Schemas } from '../api/types'
import { DataTable, Pager, perPage } from '../common/DataTable'
import { Literals } from '../common/Literal'
import { StaleNotice } from '../common/Notice'
import { PageHead } from '../common/PageHead'
import { Surface } from '../common/Panel'
import { ratio } from '../common/quantity'
import { ReadyTag } from '../common/ReadyTag'
import { SettledInput } from '../common/SettledInput'
import { Awaiting, Blank } from '../common/states'
import { Tag } from '../common/Tag'
import { t as common } from '../common/text'
import { pageNumber, useUrlState } from '../common/useUrlState'
import { labelText, taintText, zoneKey } from '../rules/conditions'
import { nodeLink, useCluster } from '../shell/links'
import { t } from './text'

const columns = [common.name, common.status, t.zone, t.taints, t.labels, t.cpu, t.memory, t.pods]

export default function NodesPage() {
  const cluster = useCluster()
  const [{ q, selector, page }, change] = useUrlState(['q', 'selector', 'page'])
  const query = { q, selector, page: pageNumber(page), perPage }
  const list = useQuery({
    ...nodesQuery(cluster, query),
    staleTime: 0,
    placeholderData: keepPreviousData,
    refetchInterval: ({ state }) => !state.error && 10_000, // the change stream is of workloads
  })
  return (
    <Stack>
      <PageHead title={t.title} hint={t.hint} />
      <Group gap="xs" align="flex-start">
        <SettledInput
          w={260}
          aria-label={t.search}
          placeholder={t.search}
          leftSection={<Search size={15} />}
          value={q}
          onChange={(text) => change({ q: text, page: '' })}
        />
        <SettledInput
          w={320}
          aria-label={t.selector}
          placeholder={t.selector}
          leftSection={<Tags size={15} />}
          value={selector}
          error={list.error?.byField().selector}
          onChange={(text) => change({ selector: text, page: '' })}
        />
      </Group>
      <StaleNotice read={list} />
      <Surface>
        {!list.data && <Awaiting read={list} rows={8} />}
        {list.data?.count === 0 && <Blank icon={SearchX} title={t.empty} />}
        {!!list.data?.count && (
          <>
            <DataTable label={t.title} head={columns}>
              {list.data.rows.map((node) => (
                <NodeRow key={node.name} cluster={cluster} node={node} />
              ))}
            </DataTable>
            <Pager page={query.page} count={list.data.count} onChange={(n) => change({ page: String(n) })} />
          </>
        )}
      </Surface>
    </Stack>
  )
}

/** The cluster's own labels say more about a node than those that Kubernetes gives to all. */
function labelsOf(node: Schemas['Node']) {
  const all = Object.entries(node.labels).map(([key, value]) => labelText(key, value))
  return { names: all.filter((label) => !/^([\w-]+\.)*kubernetes\.io\//.test(label)), total: all.length }
}

function NodeRow({ cluster, node }: { cluster: string; node: Schemas['Node'] }) {
  const room = (resource: string) => (
    <Table.Td style={{ whiteSpace: 'nowrap' }}>
      {node.free ? ratio(resource, node.free[resource] ?? '0', node.allocatable[resource] ?? '0') : common.unknown}
    </Table.Td>
  )
  return (
    <Table.Tr>
      <Table.Td>
        <Anchor component={Link} to={nodeLink(cluster, node.name)} size="sm" fw={600}>
          {node.name}
        </Anchor>
      </Table.Td>
      <Table.Td>
        <Group gap={4}>
          <ReadyTag ready={node.ready} />
          {node.unschedulable && <Tag tone="warn">{t.cordoned}</Tag>}
        </Group>
      </Table.Td>
      <Table.Td style={{ whiteSpace: 'nowrap' }}>{node.labels[zoneKey]}</Table.Td>
      <Table.Td maw={300}>
        <Literals names={node.taints.map(taintText)} limit={3} />
      </Table.Td>
      <Table.Td maw={360}>
        <Literals {...labelsOf(node)} limit={3} />
      </Table.Td>
      {room('cpu')}
      {room('memory')}
      <Table.Td>{node.pods ?? common.unknown}</Table.Td>
    </Table.Tr>
  )
}
