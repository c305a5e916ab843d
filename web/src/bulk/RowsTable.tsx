import { Group, Table, TextInput } from '@mantine/core'
import { Search, TriangleAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { targetKey } from '../api/object'
import { DataTable, pageOf, Pager, perPage } from '../common/DataTable'
import { ObjectName } from '../common/ObjectName'
import { Tag } from '../common/Tag'
import { t as common } from '../common/text'
import { t as editor } from '../editor/text'
import { warningLooks } from '../forecast/text'
import map from '../map/map.module.css'
import { EditSentence } from '../rules/Sentence'
import { isNode } from '../shell/links'
import { t as workloads } from '../workloads/text'
import { ManagerTag } from '../workloads/WorkloadRow'
import { type Action, areNodes, type Row } from './job'
import { marksOf, rankOf, tones, wordFor } from './outcomes'
import { wordsFor } from './text'

interface Props {
  rows: Row[]
  action?: Action
  /** A row's box, before its name. */
  tick?: (row: Row) => ReactNode
  /** A row's buttons, after its notes. */
  buttons?: (row: Row) => ReactNode
}

export function RowsTable({ rows, action, tick, buttons }: Props) {
  const t = wordsFor(areNodes(rows))
  const [asked, setPage] = useState(1)
  const [search, setSearch] = useState('')
  const part = search.trim().toLowerCase()
  const found = rows.filter(({ ns, name }) => `${ns}/${name}`.includes(part))
  const sorted = found.map((row) => ({ row, rank: rankOf(row) })).sort((a, b) => a.rank - b.rank)
  const page = Math.min(asked, Math.max(1, Math.ceil(found.length / perPage)))
  const managed = rows.some((row) => row.managedBy)
  const head = [
    tick && <Table.Td key="tick" />,
    t.workload,
    common.cluster,
    t.outcome,
    t.notes,
    managed && workloads.managedBy,
    buttons && <Table.Td key="buttons" />,
  ]
  return (
    <div>
      {rows.length > perPage && (
        <TextInput
          aria-label={t.findRow}
          placeholder={t.findRow}
          leftSection={<Search size={15} />}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
          maw={320}
          mb="xs"
        />
      )}
      <DataTable label={t.rows} head={head}>
        {pageOf(sorted, page).map(({ row }) => (
          <Table.Tr key={targetKey(row)}>
            {tick && (
              <Table.Td w={20} pr={0}>
                {tick(row)}
              </Table.Td>
            )}
            <Cells row={row} action={action} />
            {managed && (
              <Table.Td>
                <ManagerTag manager={row.managedBy} />
              </Table.Td>
            )}
            {buttons && <Table.Td>{buttons(row)}</Table.Td>}
          </Table.Tr>
        ))}
      </DataTable>
      <Pager page={page} count={found.length} onChange={setPage} />
    </div>
  )
}

function Cells({ row, action }: { row: Row; action?: Action }) {
  return (
    <>
      <Table.Td>
        <ObjectName target={row} newTab />
      </Table.Td>
      <Table.Td>{row.cluster}</Table.Td>
      <Table.Td>
        <Group gap={4}>
          {marksOf(row).map((mark) => (
            <Tag key={mark} tone={row.skipped && mark !== 'skipped' ? 'neutral' : tones[mark]}>
              {wordFor(mark, isNode(row), action)}
            </Tag>
          ))}
          {row.outcome === 'change' && row.restartsPods && <Tag>{editor.restarts}</Tag>}
          {row.needsConfirmation && <Tag tone="danger">{editor.destructive}</Tag>}
        </Group>
      </Table.Td>
      <Table.Td data-prose fz="xs">
        {row.edits?.map((edit, i) => (
          <div key={i}>
            <EditSentence edit={edit} />
          </div>
        ))}
        {!row.warnings?.some(({ msg }) => msg === row.msg) && <div className={map.clause}>{row.msg}</div>}
        {row.stuckPods && <div>{row.stuckPods.msg}</div>}
        {row.warnings?.map(({ code, msg }) => (
          <Group key={msg} gap={6} wrap="nowrap" align="baseline">
            <TriangleAlert size={11} color={`var(--${warningLooks[code]?.tone ?? 'warn'})`} />
            {msg}
          </Group>
        ))}
      </Table.Td>
    </>
  )
}
