import { Button, Group, Stack, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { History, Undo2 } from 'lucide-react'
import { useState } from 'react'
import { historyQuery, undoEdit } from '../api/object'
import type { Schemas } from '../api/types'
import { Dialog } from '../common/Dialog'
import { RefusalNotice } from '../common/Notice'
import { Panel } from '../common/Panel'
import { Awaiting, Blank, Loading } from '../common/states'
import { Tag } from '../common/Tag'
import { t as common } from '../common/text'
import { refusalToWrite, useEditor } from '../editor/context'
import { Diff } from '../editor/Diff'
import { Restarts } from '../editor/Restarts'
import { useWrite } from '../editor/useWrite'
import { Warnings } from '../editor/Warnings'
import { WriteFooter } from '../editor/WriteFooter'
import { dateTime } from '../i18n'
import map from '../map/map.module.css'
import rules from '../rules/rules.module.css'
import { t } from './text'

type Entry = Schemas['HistoryEntry']

export default function HistoryPanel() {
  const { target, scheduling } = useEditor()
  const history = useQuery(historyQuery(target))
  const [undoing, setUndoing] = useState<Entry>()
  const mayUndo = !refusalToWrite(scheduling)
  return (
    <Panel title={t.title} hint={t.hint} icon={History}>
      {!history.data && <Awaiting read={history} />}
      {history.data?.count === 0 && <Blank icon={History} title={t.empty} hint={t.emptyHint} />}
      {history.data?.rows.map((entry, i) => (
        <EntryCard
          key={`${entry.id}${i}`}
          entry={entry}
          open={i === 0}
          onUndo={mayUndo && !entry.undone ? () => setUndoing(entry) : undefined}
        />
      ))}
      {undoing && <UndoDialog entry={undoing} onClose={() => setUndoing(undefined)} />}
    </Panel>
  )
}

function EntryCard({ entry, open, onUndo }: { entry: Entry; open: boolean; onUndo?: () => void }) {
  return (
    <Stack component="article" gap={4} py="sm" className={map.reason} aria-label={entry.summary}>
      <Group gap="xs">
        <b>{entry.user}</b>
        <Text size="xs" c="dimmed" flex={1}>
          {`${dateTime(entry.time)} · Berth ${entry.version}`}
        </Text>
        {entry.undoes && <Tag>{t.isUndo}</Tag>}
        {entry.undone && <Tag tone="warn">{t.undone}</Tag>}
        {onUndo && (
          <Button variant="default" size="compact-xs" leftSection={<Undo2 size={12} />} onClick={onUndo}>
            {t.undo}
          </Button>
        )}
      </Group>
      <Text size="sm">{entry.summary}</Text>
      {entry.batch && (
        <div>
          <Tag>{t.batch(entry.batch)}</Tag>
        </div>
      )}
      <details className={rules.advanced} open={open}>
        <summary>{t.changes}</summary>
        <Stack gap="xs" mt={6}>
          <Diff changes={entry.changes} />
        </Stack>
      </details>
    </Stack>
  )
}

/** A dry run of the undo, and the button that makes it. */
function UndoDialog({ entry, onClose }: { entry: Entry; onClose: () => void }) {
  const { target, scheduling } = useEditor()
  const [basis] = useState(scheduling.basis)
  const { data, error } = useQuery({
    queryKey: ['undo', target, entry.id],
    queryFn: () => undoEdit(target, entry.id, { basis, dryRun: true }),
    gcTime: 0,
    staleTime: Infinity,
  })
  const write = useWrite(target, false, (options) => undoEdit(target, entry.id, { ...options, basis }), onClose)
  return (
    <Dialog onClose={onClose} title={t.undoTitle(target.name)}>
      <Stack gap="sm">
        {!data && !error && <Loading rows={3} />}
        <RefusalNotice refusal={error} />
        {data && (
          <>
            <Diff changes={data.changes} />
            <Restarts restarts={data.restartsPods} />
            <Warnings warnings={data.warnings} />
          </>
        )}
        <WriteFooter
          write={write}
          label={t.undoIn(target.cluster)}
          cancelLabel={common.cancel}
          disabled={!data}
          onCancel={onClose}
        />
      </Stack>
    </Dialog>
  )
}
