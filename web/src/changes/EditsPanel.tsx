import { Checkbox, Group, Stack } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { History, Search, SearchX } from 'lucide-react'
import { useState } from 'react'
import { targetIn } from '../api/object'
import { meQuery, namespacesQuery } from '../api/reads'
import type { Schemas } from '../api/types'
import { Pager } from '../common/DataTable'
import { Gaps } from '../common/Gaps'
import { ObjectName } from '../common/ObjectName'
import { Panel } from '../common/Panel'
import { SettledInput } from '../common/SettledInput'
import { Awaiting, Blank } from '../common/states'
import { t as common } from '../common/text'
import { pageNumber, useUrlState } from '../common/useUrlState'
import { EntryCard } from '../history/EntryCard'
import { t as history } from '../history/text'
import { UndoDialog } from '../history/UndoDialog'
import { useCluster } from '../shell/links'
import { t as workloads } from '../workloads/text'
import { editsQuery, perPage } from './queries'
import { t } from './text'

type Row = Schemas['EditRow']

export function EditsPanel() {
  const cluster = useCluster()
  const [{ page, batches, ...texts }, change] = useUrlState(['q', 'ns', 'user', 'batches', 'page'])
  const list = useQuery(editsQuery(cluster, { ...texts, batches: !!batches, page: pageNumber(page), perPage }))
  const namespaces = useQuery(namespacesQuery(cluster)).data
  const writable = useQuery(meQuery).data?.readOnly === false
  const [undoing, setUndoing] = useState<Row>()
  const box = (key: keyof typeof texts) => ({
    value: texts[key],
    error: list.error?.byField()[key],
    onChange: (text: string) => change({ [key]: text, page: '' }),
    flex: key === 'q' ? '2 1 220px' : '1 1 130px',
  })
  return (
    <Panel title={t.edits} hint={t.editsHint} icon={History}>
      <Stack gap="xs" mb="sm">
        <Group gap="xs" align="flex-start">
          <SettledInput {...box('q')} aria-label={t.search} placeholder={t.search} leftSection={<Search size={15} />} />
          <SettledInput {...box('ns')} aria-label={common.namespace} placeholder={workloads.allNamespaces} data={namespaces} />
          <SettledInput {...box('user')} aria-label={t.author} placeholder={t.anyone} />
        </Group>
        <Checkbox
          size="xs"
          label={t.withBatches}
          checked={!!batches}
          onChange={(event) => change({ batches: event.target.checked ? 'true' : '', page: '' })}
        />
        {list.data && <Gaps list={list.data} noAccess={t.someHidden} />}
      </Stack>
      {!list.data && <Awaiting read={list} />}
      {list.data?.count === 0 &&
        (Object.values(texts).some(Boolean) ? (
          <Blank icon={SearchX} title={t.noMatch} />
        ) : (
          <Blank icon={History} title={history.empty} hint={history.emptyHint} />
        ))}
      {list.data?.rows.map((row, i) => (
        <EntryCard
          key={`${row.id}${i}`}
          entry={row}
          subject={<Subject row={row} />}
          onUndo={writable && row.mayPatch ? () => setUndoing(row) : undefined}
        />
      ))}
      {!!list.data?.count && (
        <Pager
          flush
          size={perPage}
          page={pageNumber(page)}
          count={list.data.count}
          onChange={(n) => change({ page: String(n) })}
        />
      )}
      {undoing && <UndoDialog target={targetIn(cluster, undoing)} entry={undoing} onClose={() => setUndoing(undefined)} />}
    </Panel>
  )
}

function Subject({ row }: { row: Row }) {
  return (
    <Group gap="0 8px" align="baseline">
      <ObjectName target={targetIn(useCluster(), row)} tab="history" />
    </Group>
  )
}
