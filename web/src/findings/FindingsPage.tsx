import { Button, Group, Stack, Text } from '@mantine/core'
import { useMutation, useQuery } from '@tanstack/react-query'
import { CircleCheck, Download, SearchX, TriangleAlert } from 'lucide-react'
import { bodyOf } from '../api/client'
import { findingsQuery, getFindings } from '../api/findings'
import type { Schemas } from '../api/types'
import { Gaps } from '../common/Gaps'
import { Listing } from '../common/Listing'
import { Notice, RefusalNotice } from '../common/Notice'
import { PageHead } from '../common/PageHead'
import { Panel, Surface } from '../common/Panel'
import { saveFile } from '../common/saveFile'
import { Awaiting, Blank } from '../common/states'
import { t as workloads } from '../workloads/text'
import { CodeGroup } from './CodeGroup'
import { SeverityCounts } from './SeverityCounts'
import { t } from './text'
import { useView } from './useView'
import { ViewFilters } from './ViewFilters'

/** With more findings than this, only the worst group starts open. */
const mostToOpen = 40

export default function FindingsPage() {
  const { cluster, query, filtered } = useView()
  const read = useQuery(findingsQuery(cluster, { ...query, perPage: 1 }))
  const list = read.data
  const mildest = list?.codes.at(-1)
  const download = useMutation({
    mutationFn: () => bodyOf(getFindings(cluster, { ...query, format: 'csv' }, { parseAs: 'blob' })),
    onSuccess: (csv) => saveFile('berth-findings.csv', csv),
  })
  return (
    <Stack>
      <PageHead title={t.title} hint={t.hint}>
        <Button
          variant="default"
          flex="none"
          leftSection={<Download size={14} />}
          disabled={!list?.count}
          loading={download.isPending}
          onClick={() => download.mutate()}
        >
          {t.download}
        </Button>
      </PageHead>
      <ViewFilters errors={read.error?.byField()} />
      <RefusalNotice refusal={download.error} />
      {read.error?.reason === 'Forbidden' && <Notice tone="info">{workloads.typeNamespace}</Notice>}
      {list ? (
        <>
          <Gaps list={list} />
          <Group gap={6}>
            <SeverityCounts counts={list.severities} />
            <Text size="xs" c="dimmed">
              {t.checked(list.workloads, read.dataUpdatedAt)}
              {list.ignored > 0 && ` · ${t.silenced(list.ignored)}`}
            </Text>
            <Button
              variant="subtle"
              size="compact-xs"
              aria-busy={read.isFetching || undefined}
              onClick={() => void read.refetch()}
            >
              {read.isFetching ? t.checking : t.checkAgain}
            </Button>
          </Group>
          {list.count === 0 && (
            <Surface>
              <NoFindings list={list} filtered={filtered} />
            </Surface>
          )}
          {list.codes.map((group, i) => (
            <CodeGroup
              key={group.code}
              group={group}
              checkedAt={read.dataUpdatedAt}
              startsOpen={i === 0 || list.count <= mostToOpen}
            />
          ))}
          {mildest && <HowToSilence code={mildest.code} />}
        </>
      ) : (
        <Surface>
          <Awaiting read={read} rows={8} />
        </Surface>
      )}
    </Stack>
  )
}

function NoFindings({ list, filtered }: { list: Schemas['FindingList']; filtered: boolean }) {
  if (list.gaps.length > 0 || list.warnings.some(({ code }) => code !== 'UnknownIgnoreCode'))
    return <Blank icon={TriangleAlert} tone="warn" title={t.incomplete} hint={t.incompleteHint} />
  return filtered ? <Blank icon={SearchX} title={t.noMatch} /> : <Blank icon={CircleCheck} tone="good" title={t.none} />
}

function HowToSilence({ code }: { code: string }) {
  const text = `kubectl annotate deployment NAME -n NAMESPACE scheduling.berth/ignore=${code}`
  return (
    <Panel title={t.silence} hint={t.silenceHint}>
      <Listing label={t.silence} lines={[{ text }]} />
    </Panel>
  )
}
