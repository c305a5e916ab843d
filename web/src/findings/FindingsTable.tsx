import { Stack, Table, Text } from '@mantine/core'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { readFindings } from '../api/findings'
import { targetIn, targetKey } from '../api/object'
import type { Fix, Schemas, Target } from '../api/types'
import { t as bulk } from '../bulk/text'
import { DataTable, Pager } from '../common/DataTable'
import { Gaps } from '../common/Gaps'
import { ObjectName } from '../common/ObjectName'
import { Awaiting } from '../common/states'
import { Tag } from '../common/Tag'
import { FixLink } from '../editor/FixLink'
import { t as editor } from '../editor/text'
import rules from '../rules/rules.module.css'
import { useCluster } from '../shell/links'
import classes from './findings.module.css'
import { SeverityTag } from './SeverityTag'
import { t } from './text'
import { useView } from './useView'

const perPage = 10

interface Props {
  group: Schemas['FindingCodeCounts']
  /** When the groups were counted. The rows are read again each time that they are, and so agree with them. */
  checkedAt: number
  page: number
  onPage: (page: number) => void
}

export function FindingsTable({ group, checkedAt, page: asked, onPage }: Props) {
  const { code, title, count, fixable } = group
  const [inBar, { cluster, query }] = [useCluster(), useView()]
  const page = Math.min(asked, Math.ceil(count / perPage))
  const read = useQuery({
    queryKey: ['findings', cluster, query, code, page, checkedAt],
    queryFn: ({ signal }) => readFindings(cluster, { ...query, code, page, perPage }, signal),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
  })
  if (!read.data) return <Awaiting read={read} rows={Math.min(count, 3)} />
  const mixed = group[group.severity] < count
  return (
    <div className={classes.rows} aria-busy={read.isPlaceholderData || undefined}>
      <Gaps list={{ gaps: [], warnings: read.data.warnings.filter((warning) => warning.code === 'FixesSkipped') }} />
      <DataTable label={title} head={[bulk.workload, t.wrong, fixable && t.fix]}>
        {read.data.rows.map((row) => {
          const target = targetIn(row.cluster ?? inBar, row)
          return (
            <Table.Tr key={`${targetKey(target)}${row.template ?? ''}${row.msg}`}>
              <Table.Td>
                <ObjectName target={target} />
                <div className={classes.tags}>
                  {mixed && <SeverityTag severity={row.severity}>{t.severities[row.severity]}</SeverityTag>}
                  {row.cluster && <Tag title={row.cluster}>{row.cluster}</Tag>}
                  {row.template && <Tag title={editor.template}>{row.template}</Tag>}
                </div>
              </Table.Td>
              <Table.Td data-prose>{row.msg}</Table.Td>
              {fixable && (
                <Table.Td data-prose>
                  <FixLinks target={target} fixes={row.fixes} />
                </Table.Td>
              )}
            </Table.Tr>
          )
        })}
      </DataTable>
      {count > perPage && <Pager size={perPage} page={page} count={count} onChange={onPage} />}
    </div>
  )
}

function FixLinks({ target, fixes: [best, ...others] }: { target: Target; fixes: Fix[] }) {
  if (!best) {
    return (
      <Text size="sm" c="dimmed">
        {t.noFix}
      </Text>
    )
  }
  return (
    <>
      <FixLink target={target} fix={best} />
      {others.length > 0 && (
        <details className={rules.advanced}>
          <summary>{t.otherFixes(others.length)}</summary>
          <Stack gap={6} mt={6}>
            {others.map((fix) => (
              <FixLink key={fix.summary} target={target} fix={fix} />
            ))}
          </Stack>
        </details>
      )}
    </>
  )
}
