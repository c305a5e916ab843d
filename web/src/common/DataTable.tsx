import { Group, Pagination, Table, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import classes from './common.module.css'
import { t } from './text'

/** A column's head is its title, or a whole cell. */
export function DataTable({ label, head, children }: { label: string; head: ReactNode[]; children: ReactNode }) {
  return (
    <Table className={classes.table} aria-label={label} highlightOnHover horizontalSpacing={14} verticalSpacing={9}>
      <Table.Thead>
        <Table.Tr>{head.map((cell) => (typeof cell === 'string' ? <Table.Th key={cell}>{cell}</Table.Th> : cell))}</Table.Tr>
      </Table.Thead>
      <Table.Tbody>{children}</Table.Tbody>
    </Table>
  )
}

export const perPage = 50

export const pageOf = <T,>(rows: T[], page: number) => rows.slice((page - 1) * perPage, page * perPage)

export function Pager({ page, count, onChange }: { page: number; count: number; onChange: (page: number) => void }) {
  const pages = Math.ceil(count / perPage)
  return (
    <Group justify="space-between" px={14} py={10} style={{ borderTop: '1px solid var(--line)' }}>
      <Text size="xs" c="dimmed">
        {t.range(Math.min(count, (page - 1) * perPage + 1), Math.min(count, page * perPage), count)}
      </Text>
      {(pages > 1 || page > 1) && (
        <Pagination
          total={pages}
          value={page}
          onChange={onChange}
          getItemProps={(n) => ({ 'aria-label': t.page(n) })}
          getControlProps={(control) => ({ 'aria-label': control === 'previous' ? t.previous : t.next })}
        />
      )}
    </Group>
  )
}
