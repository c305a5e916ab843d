import { Group, Pagination, Table, Text } from '@mantine/core'
import { type ReactNode, useEffect } from 'react'
import classes from './common.module.css'
import { t } from './text'

interface Props {
  label: string
  /** A column's head is its title, or a whole cell. */
  head: ReactNode[]
  /** Many columns need 910 px, some 700 and few 420. */
  columns?: 'few' | 'some' | 'many'
  children: ReactNode
}

/**
 * Where the columns do not fit, each row wraps. A cell marked data-name then shares its line with a tick box only, one
 * marked data-prose has a line of its own, and one with a data-label shows that in place of its column's head.
 */
export function DataTable({ label, head, columns = 'some', children }: Props) {
  return (
    <div className={classes.wrapping} data-columns={columns}>
      <Table className={classes.table} aria-label={label} highlightOnHover horizontalSpacing={14} verticalSpacing={9}>
        <Table.Thead>
          <Table.Tr>{head.map((cell) => (typeof cell === 'string' ? <Table.Th key={cell}>{cell}</Table.Th> : cell))}</Table.Tr>
        </Table.Thead>
        <Table.Tbody>{children}</Table.Tbody>
      </Table>
    </div>
  )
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

/** A page past the end, from an old address or a list that has shrunk, turns to the last one. */
export function Pager({ page, count, size = perPage, flush, onChange }: PagerProps) {
  const pages = Math.max(1, Math.ceil(count / size))
  useEffect(() => {
    if (page > pages) onChange(pages)
  }, [page, pages, onChange])
  if (page > pages) return null
  return (
    <Group justify="space-between" px={flush ? 0 : 14} pt={10} pb={flush ? 0 : 10} style={{ borderTop: '1px solid var(--line)' }}>
      <Text size="xs" c="dimmed">
        {t.range(Math.min(count, (page - 1) * size + 1), Math.min(count, page * size), count)}
      </Text>
      {pages > 1 && (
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
