import { Checkbox, Group, Stack, Table, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { SearchX } from 'lucide-react'
import { useNavigate } from 'react-router'
import { targetKey } from '../api/object'
import { meQuery } from '../api/reads'
import type { Edit, Schemas } from '../api/types'
import { DataTable } from '../common/DataTable'
import { Gaps } from '../common/Gaps'
import { Notice } from '../common/Notice'
import { Panel } from '../common/Panel'
import { ratio } from '../common/quantity'
import { Blank } from '../common/states'
import { Tag } from '../common/Tag'
import { t as common } from '../common/text'
import { ExportButton } from '../export/ExportButton'
import { hasWarning } from '../forecast/Warnings'
import { number } from '../i18n'
import { batchLink, useCluster } from '../shell/links'
import { t as shell } from '../shell/text'
import { areNodes, type Row, targetOf } from './job'
import { JobForm } from './JobForm'
import { countsOf } from './outcomes'
import { RowsTable } from './RowsTable'
import { Tally } from './Tally'
import { t, wordsFor } from './text'

interface Props {
  title: string
  plan: Schemas['BulkPlan']
  /** Of every row. There are none where each row has its own. */
  edits: Edit[]
  /** The keys of the rows that are left out. */
  excluded: string[]
  onExclude: (keys: string[]) => void
  onStarted?: () => void
}

export function PlanPanel({ title, plan, edits, excluded, onExclude, onStarted }: Props) {
  const leftOut = new Set(excluded)
  const included = plan.rows.filter((row) => row.outcome !== 'unchanged' && !leftOut.has(targetKey(row)))
  const tick = (row: Row, key = targetKey(row)) =>
    row.outcome !== 'unchanged' && (
      <Checkbox
        size="xs"
        aria-label={t.include(row.name)}
        checked={!leftOut.has(key)}
        onChange={() => onExclude(leftOut.has(key) ? excluded.filter((other) => other !== key) : [...excluded, key])}
      />
    )
  return (
    <Panel
      title={title}
      action={
        <div role="status">
          <Tally counts={countsOf(plan.rows)} />
        </div>
      }
    >
      <Stack gap="sm">
        <Gaps list={{ gaps: plan.gaps.filter(({ kind }) => kind), warnings: plan.gaps.filter(({ kind }) => !kind) }} />
        {plan.pools.length > 0 && (
          <div style={{ overflowX: 'auto' }} tabIndex={0} role="group" aria-label={t.room}>
            <Pools pools={plan.pools} />
          </div>
        )}
        {plan.count === 0 ? <Blank icon={SearchX} title={t.noTargets} /> : <RowsTable rows={plan.rows} tick={tick} />}
        {plan.count > 0 && <Launch plan={plan} rows={included} edits={edits} onStarted={onStarted} />}
      </Stack>
    </Panel>
  )
}

function Pools({ pools }: { pools: Schemas['BulkPool'][] }) {
  return (
    <DataTable label={t.room} head={[t.pool, common.cluster, t.placed, t.resources]}>
      {pools.map(({ cluster, pool, nodes, workloads, replicas, placeable, demand, room }, i) => (
        <Table.Tr key={i}>
          <Table.Td miw={180} data-name>
            {pool}
            <Text size="xs" c="dimmed">{`${common.nodes(nodes)} · ${common.workloads(workloads)}`}</Text>
          </Table.Td>
          <Table.Td>{cluster}</Table.Td>
          <Table.Td data-label={t.placed}>
            <Tag tone={placeable < replicas ? 'danger' : 'good'}>{`${number(placeable)} / ${number(replicas)}`}</Tag>
          </Table.Td>
          <Table.Td>
            <Group gap={4}>
              {Object.entries(demand).map(([resource, amount]) => (
                <Tag key={resource}>{`${resource} ${ratio(resource, amount, room[resource] ?? '0')}`}</Tag>
              ))}
            </Group>
          </Table.Td>
        </Table.Tr>
      ))}
    </DataTable>
  )
}

/** A row keeps its refusal, so that neither a job nor an export takes it for one that was checked. */
const asPlanned = (row: Row) => (row.outcome === 'refused' ? row : { ...targetOf(row), edits: row.edits })

function Launch({ plan, rows, edits, onStarted }: { rows: Row[] } & Pick<Props, 'plan' | 'edits' | 'onStarted'>) {
  const { batch, impactToken } = plan
  const nodes = areNodes(rows)
  const [cluster, navigate] = [useCluster(), useNavigate()]
  const readOnly = useQuery(meQuery).data?.readOnly
  const changing = rows.filter((row) => row.outcome === 'change')
  // These go into the batch as they are, so that it does not read as finished without them.
  const outOfReach = rows.filter((row) => row.outcome === 'refused' && row.reason === 'ClusterUnavailable')
  const exported = <ExportButton disabled={rows.length === 0} targets={rows.map(asPlanned)} edits={edits} />
  if (readOnly || changing.length === 0) {
    return (
      <>
        <Notice tone="neutral">{readOnly ? shell.readOnlyHint : t.nothingToApply}</Notice>
        <Group justify="flex-end">{exported}</Group>
      </>
    )
  }
  return (
    <>
      {outOfReach.length > 0 && <Notice tone="warn">{wordsFor(nodes).outOfReach(outOfReach.length)}</Notice>}
      <JobForm
        action="apply"
        request={{ batch, edits, targets: [...changing, ...outOfReach].map(asPlanned) }}
        impactToken={changing.some((row) => row.needsConfirmation) ? impactToken : undefined}
        offersStuckPods={changing.some((row) => hasWarning(row.warnings, 'PodMustBeDeleted'))}
        nodes={nodes}
        label={wordsFor(nodes).apply(changing.length)}
        onStarted={() => {
          onStarted?.()
          return navigate(batchLink(cluster, batch))
        }}
      >
        {exported}
      </JobForm>
    </>
  )
}
