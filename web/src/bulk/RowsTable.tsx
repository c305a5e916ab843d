import { Anchor, Checkbox, Group, Table, Text } from '@mantine/core'
import { TriangleAlert } from 'lucide-react'
import { useState } from 'react'
import { Link } from 'react-router'
import { targetKey } from '../api/object'
import { DataTable, pageOf, Pager } from '../common/DataTable'
import { Tag } from '../common/Tag'
import { t as common } from '../common/text'
import { number } from '../i18n'
import { objectLink } from '../shell/links'
import { t as workloads } from '../workloads/text'
import { ManagerTag } from '../workloads/WorkloadRow'
import type { Row } from './job'
import { t } from './text'

/** In the order in which rows are shown: what needs a look comes first. */
const outcomeTones = {
  refused: 'danger',
  conflict: 'danger',
  change: 'info',
  changed: 'good',
  notStarted: 'neutral',
  unchanged: 'neutral',
} as const
const stateTones = { waiting: 'info', done: 'good', stalled: 'danger', reverted: 'danger', notAwaited: 'neutral' } as const
const outcomes = Object.keys(outcomeTones) as (keyof typeof outcomeTones)[]

const rank = ({ outcome, state }: Row) =>
  state === 'stalled' || state === 'reverted' ? -1 : outcomes.indexOf(outcome ?? 'unchanged')

export function Tally({ rows }: { rows: Row[] }) {
  return (
    <Group gap={6} role="status">
      {outcomes.map((outcome) => {
        const count = rows.filter((row) => row.outcome === outcome).length
        return count > 0 && <Tag key={outcome} tone={outcomeTones[outcome]}>{`${t.outcomes[outcome]} ${number(count)}`}</Tag>
      })}
    </Group>
  )
}

interface Props {
  rows: Row[]
  /** With these, rows can be left out. */
  excluded?: Set<Row>
  onToggle?: (row: Row) => void
}

export function RowsTable({ rows, excluded, onToggle }: Props) {
  const [page, setPage] = useState(1)
  const head = [excluded && <Table.Td key="tick" />, t.workload, common.cluster, t.outcome, t.notes, workloads.managedBy]
  return (
    <div>
      <DataTable label={workloads.title} head={head}>
        {pageOf(
          rows.toSorted((a, b) => rank(a) - rank(b)),
          page,
        ).map((row) => (
          <Table.Tr key={targetKey(row)}>
            {excluded && (
              <Table.Td w={20} pr={0}>
                {row.outcome !== 'unchanged' && (
                  <Checkbox
                    size="xs"
                    aria-label={t.include(row.name)}
                    checked={!excluded.has(row)}
                    onChange={() => onToggle?.(row)}
                  />
                )}
              </Table.Td>
            )}
            <Cells row={row} />
          </Table.Tr>
        ))}
      </DataTable>
      <Pager page={page} count={rows.length} onChange={setPage} />
    </div>
  )
}

function Cells({ row }: { row: Row }) {
  const { outcome, state } = row
  return (
    <>
      <Table.Td>
        <Anchor component={Link} to={objectLink(row)} target="_blank" size="sm" fw={600}>
          {row.name}
        </Anchor>
        <Text size="xs" c="dimmed">{`${row.kind} · ${row.ns}`}</Text>
      </Table.Td>
      <Table.Td>{row.cluster}</Table.Td>
      <Table.Td>
        <Group gap={4}>
          {outcome && <Tag tone={outcomeTones[outcome]}>{t.outcomes[outcome]}</Tag>}
          {state && <Tag tone={stateTones[state]}>{t.states[state]}</Tag>}
          {row.needsConfirmation && <Tag tone="danger">{t.destroys}</Tag>}
        </Group>
      </Table.Td>
      <Table.Td w="45%" fz="xs">
        {row.msg}
        {row.warnings?.map(({ msg }) => (
          <Group key={msg} gap={6} wrap="nowrap" align="baseline">
            <TriangleAlert size={11} color="var(--warn)" />
            {msg}
          </Group>
        ))}
      </Table.Td>
      <Table.Td>
        <ManagerTag manager={row.managedBy} />
      </Table.Td>
    </>
  )
}
