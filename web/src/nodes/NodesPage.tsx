import { Anchor, Button, Checkbox, Group, Stack, Table } from '@mantine/core'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { Search, SearchX, Tags } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Link, useNavigate } from 'react-router'
import { nodesQuery } from '../api/reads'
import { isFailing } from '../api/recovery'
import type { Edit, Schemas } from '../api/types'
import { bulkLink } from '../bulk/setup'
import { DataTable, Pager, perPage } from '../common/DataTable'
import { Literals } from '../common/Literal'
import { PageHead } from '../common/PageHead'
import { Surface } from '../common/Panel'
import { ratio } from '../common/quantity'
import { ReadyTag } from '../common/ReadyTag'
import { boxWidth, SettledInput } from '../common/SettledInput'
import { Awaiting, Blank } from '../common/states'
import { Tag } from '../common/Tag'
import { t as common } from '../common/text'
import { pageNumber, useUrlState } from '../common/useUrlState'
import { labelText, taintText, zoneKey } from '../rules/conditions'
import { drainLink, nodeLink, nodeTarget, useCluster } from '../shell/links'
import { t as workloads } from '../workloads/text'
import { cordoning } from './cordon'
import classes from './nodes.module.css'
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
    refetchInterval: ({ state }) => !state.error?.fields.length && 10_000, // free room and readiness change with no signal
  })
  const [ticked, setTicked] = useState<string[]>([])
  const tickBox = (label: string, names: string[]) => (
    <Table.Td key="tick" className={classes.tick} data-label={label === workloads.tickAll ? label : undefined}>
      <Checkbox
        size="xs"
        aria-label={label}
        checked={names.every((name) => ticked.includes(name))}
        onChange={(event) =>
          setTicked([...ticked.filter((name) => !names.includes(name)), ...(event.target.checked ? names : [])])
        }
      />
    </Table.Td>
  )
  return (
    <Stack>
      <PageHead title={t.title} hint={t.hint}>
        {ticked.length > 0 && <BulkButtons cluster={cluster} names={ticked} />}
      </PageHead>
      <Group gap="xs" align="flex-start">
        <SettledInput
          {...boxWidth(260)}
          aria-label={t.search}
          placeholder={t.search}
          leftSection={<Search size={15} />}
          value={q}
          onChange={(text) => change({ q: text, page: '' })}
        />
        <SettledInput
          {...boxWidth(320)}
          aria-label={t.selector}
          placeholder={t.selector}
          leftSection={<Tags size={15} />}
          value={selector}
          error={list.error?.byField().selector}
          onChange={(text) => change({ selector: text, page: '' })}
        />
      </Group>
      <Surface>
        {!list.data && <Awaiting read={list} rows={8} />}
        {list.data?.count === 0 && <Blank icon={SearchX} title={t.empty} />}
        {!!list.data?.count && (
          <>
            <DataTable
              label={t.title}
              columns="many"
              head={[
                tickBox(
                  workloads.tickAll,
                  list.data.rows.map(({ name }) => name),
                ),
                ...columns,
              ]}
            >
              {list.data.rows.map((node) => (
                <NodeRow
                  key={node.name}
                  cluster={cluster}
                  node={node}
                  stale={isFailing(list)}
                  tick={tickBox(workloads.tick(node.name), [node.name])}
                />
              ))}
            </DataTable>
            <Pager page={query.page} count={list.data.count} onChange={(n) => change({ page: String(n) })} />
          </>
        )}
      </Surface>
    </Stack>
  )
}

function BulkButtons({ cluster, names }: { cluster: string; names: string[] }) {
  const navigate = useNavigate()
  const prepare = (...edits: Edit[]) =>
    void navigate(bulkLink(cluster, { ticked: names.map((name) => nodeTarget(cluster, name)), edits }))
  return (
    <Group gap="xs">
      <Button variant="default" component={Link} to={drainLink(cluster, names)}>
        {t.whatIfTicked}
      </Button>
      <Button variant="default" onClick={() => prepare(cordoning(true))}>
        {t.cordonTicked}
      </Button>
      <Button variant="default" onClick={() => prepare(cordoning(false))}>
        {t.uncordonTicked}
      </Button>
      <Button onClick={() => prepare()}>{workloads.changeTicked(names.length)}</Button>
    </Group>
  )
}

/** The cluster's own labels say more about a node than those that Kubernetes gives to all. */
function labelsOf(node: Schemas['Node']) {
  const all = Object.entries(node.labels).map(([key, value]) => labelText(key, value))
  return { names: all.filter((label) => !/^([\w-]+\.)*kubernetes\.io\//.test(label)), total: all.length }
}

interface RowProps {
  cluster: string
  node: Schemas['Node']
  stale: boolean
  tick: ReactNode
}

function NodeRow({ cluster, node, stale, tick }: RowProps) {
  const room = (resource: 'cpu' | 'memory') => (
    <Table.Td data-label={t[resource]} style={{ whiteSpace: 'nowrap' }}>
      {node.free ? ratio(resource, node.free[resource] ?? '0', node.allocatable[resource] ?? '0') : common.unknown}
    </Table.Td>
  )
  return (
    <Table.Tr>
      {tick}
      <Table.Td data-name>
        <Anchor component={Link} to={nodeLink(cluster, node.name)} size="sm" fw={600}>
          {node.name}
        </Anchor>
      </Table.Td>
      <Table.Td>
        <Group gap={4}>
          <ReadyTag ready={node.ready} stale={stale} />
          {node.unschedulable && <Tag tone="warn">{t.cordoned}</Tag>}
        </Group>
      </Table.Td>
      <Table.Td style={{ whiteSpace: 'nowrap' }}>{node.labels[zoneKey]}</Table.Td>
      <Table.Td className={classes.taints}>
        <Literals names={node.taints.map(taintText)} limit={3} />
      </Table.Td>
      <Table.Td className={classes.labels}>
        <Literals {...labelsOf(node)} limit={3} />
      </Table.Td>
      {room('cpu')}
      {room('memory')}
      <Table.Td data-label={t.pods}>{node.pods ?? common.unknown}</Table.Td>
    </Table.Tr>
  )
}
