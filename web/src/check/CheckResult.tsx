import { Button, Group, Stack, Table, Text } from '@mantine/core'
import { useState } from 'react'
import type { Schemas } from '../api/types'
import { DataTable, Pager } from '../common/DataTable'
import { Gaps } from '../common/Gaps'
import { Notice } from '../common/Notice'
import { ObjectName } from '../common/ObjectName'
import { Surface } from '../common/Panel'
import { Tag } from '../common/Tag'
import classes from '../findings/findings.module.css'
import { SeverityCounts } from '../findings/SeverityCounts'
import { SeverityTag } from '../findings/SeverityTag'
import { t } from './text'

const perPage = 25

interface Props {
  result: Schemas['Check']
  onShowLine: (line: number) => void
}

export function CheckResult({ result, onShowLine }: Props) {
  const [page, setPage] = useState(1)
  const brought = result.rows.filter((row) => !row.existing).map((row) => row.severity)
  const tone = brought.includes('error') ? 'danger' : brought.includes('warning') ? 'warn' : 'good'
  return (
    <Stack component="section" aria-label={t.result}>
      <Notice tone={tone}>{result.summary}</Notice>
      <Gaps list={result} />
      {result.count > 0 && (
        <Surface>
          <Group gap={6} className={classes.head}>
            <SeverityCounts counts={result.severities} />
          </Group>
          <DataTable label={t.result} head={t.columns}>
            {result.rows.slice((page - 1) * perPage, page * perPage).map((row, i) => (
              <Table.Tr key={i}>
                <Table.Td>
                  {row.line && <LineButton line={row.line} onShow={onShowLine} />}
                  <Text size="xs" c="dimmed">
                    {row.source}
                  </Text>
                </Table.Td>
                <Table.Td>
                  {/* It may not exist yet, so it leads to no editor. */}
                  <ObjectName target={{ ...row, cluster: '', version: '' }} />
                  {row.template && <Tag>{row.template}</Tag>}
                </Table.Td>
                <Table.Td data-prose>
                  <Group gap={4} mb={4}>
                    <SeverityTag severity={row.severity}>
                      {result.codes.find(({ code }) => code === row.code)?.title ?? row.code}
                    </SeverityTag>
                    {row.existing && <Tag>{t.existing}</Tag>}
                  </Group>
                  {row.msg}
                </Table.Td>
                <Table.Td data-prose>{row.fixes[0]?.summary}</Table.Td>
              </Table.Tr>
            ))}
          </DataTable>
          {result.count > perPage && <Pager size={perPage} page={page} count={result.count} onChange={setPage} />}
        </Surface>
      )}
    </Stack>
  )
}

export function LineButton({ line, onShow }: { line: number; onShow: (line: number) => void }) {
  return (
    <Button variant="default" size="compact-xs" onClick={() => onShow(line)}>
      {t.line(line)}
    </Button>
  )
}
