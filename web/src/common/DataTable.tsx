import { Group, Pagination, Table, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import classes from './common.module.css'
import { t } from './text'

interface Props {
  label: string
  /** A column's head is its title, or a whole cell. */
  head: ReactNode[]
  /** Where the columns do not fit, each row wraps. A cell marked data-prose then takes a line of its own. */
  wraps?: boolean
  children: ReactNode
}

export function DataTable({ label, head, wraps, children }: Props) {
  const table = (
    <Table className={classes.table} aria-label={label} highlightOnHover horizontalSpacing={14} verticalSpacing={9}>
      <Table.Thead>
        <Table.Tr>{head.map((cell) => (typeof cell === 'string' ? <Table.Th key={cell}>{cell}</Table.Th> : cell))}</Table.Tr>
      </Table.Thead>
      <Table.Tbody>{children}</Table.Tbody>
    </Table>
  )
  return wraps ? <div className={classes.wrapping}>{table}</div> : table
}

export const perPage = 50

export const pageOf = <T,>(rows: T[], page: number) => rows.slice((page - 1) * perPage, page * perPage)

interface PagerProps {
  page: number
  count: number
  size?: number
  /** It stands in a panel, which has its own padding. */
  flush?: boolean
  onChange: (page: number) => void
}

export function Pager({ page, count, size = perPage, flush, onChange }: PagerProps) {
  const pages = Math.ceil(count / size)
  return (
    <Group justify="space-between" px={flush ? 0 : 14} pt={10} pb={flush ? 0 : 10} style={{ borderTop: '1px solid var(--line)' }}>
      <Text size="xs" c="dimmed">
        {t.range(Math.min(count, (page - 1) * size + 1), Math.min(count, page * size), count)}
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
