import { Group, Table, UnstyledButton } from '@mantine/core'
import { ArrowDown, ArrowUp } from 'lucide-react'
import { targetIn, targetKey } from '../api/object'
import type { Target, Workload } from '../api/types'
import { DataTable } from '../common/DataTable'
import { t as common } from '../common/text'
import { t } from './text'
import { useFindings } from './useFindings'
import { WorkloadRow } from './WorkloadRow'
import classes from './workloads.module.css'

interface Props {
  cluster: string
  rows: Workload[]
  sort: string
  onSort: (sort: string) => void
  ticked: Target[]
  onTick: (ticked: Target[]) => void
}

const sortable = { name: common.name, ns: common.namespace, kind: common.kind, pending: t.pods }

export function WorkloadTable({ cluster, rows, sort, onSort, ticked, onTick }: Props) {
  const targetOf = (row: Workload) => targetIn(cluster, row)
  const findingsOf = useFindings(cluster, rows)
  const keyOf = (row: Workload) => targetKey(targetOf(row))
  const tickedKeys = new Set(ticked.map(targetKey))
  const tick = (some: Workload[], on: boolean) => {
    const others = ticked.filter((target) => !some.some((row) => keyOf(row) === targetKey(target)))
    onTick(on ? [...others, ...some.map(targetOf)] : others)
  }
  const all = rows.length > 0 && rows.every((row) => tickedKeys.has(keyOf(row)))
  const head = [
    <td key="tick" className={classes.tick}>
      <input type="checkbox" aria-label={t.tickAll} checked={all} onChange={() => tick(rows, !all)} />
    </td>,
    ...Object.entries(sortable).map(([column, label]) => (
      <SortHead key={column} column={column} label={label} sort={sort} onSort={onSort} />
    )),
    t.findings,
    t.rules,
    t.managedBy,
  ]
  return (
    <DataTable label={t.title} head={head} columns="many">
      {rows.map((row) => (
        <WorkloadRow
          key={keyOf(row)}
          cluster={cluster}
          workload={row}
          findings={findingsOf(keyOf(row))}
          ticked={tickedKeys.has(keyOf(row))}
          onTick={(on) => tick([row], on)}
        />
      ))}
    </DataTable>
  )
}

function SortHead({ column, label, sort, onSort }: { column: string; label: string } & Pick<Props, 'sort' | 'onSort'>) {
  const order = ({ [column]: 'ascending', [`-${column}`]: 'descending' } as const)[sort]
  const descendNext = order ? order === 'ascending' : column === 'pending'
  return (
    <Table.Th aria-sort={order}>
      <UnstyledButton fz="inherit" fw="inherit" onClick={() => onSort(descendNext ? `-${column}` : column)}>
        <Group gap={4} wrap="nowrap" component="span">
          {label}
          {order === 'ascending' && <ArrowUp size={12} />}
          {order === 'descending' && <ArrowDown size={12} />}
        </Group>
      </UnstyledButton>
    </Table.Th>
  )
}
