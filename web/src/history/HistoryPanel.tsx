import { Stack } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { History } from 'lucide-react'
import { useState } from 'react'
import { historyQuery } from '../api/object'
import type { Schemas } from '../api/types'
import { Panel } from '../common/Panel'
import { Awaiting, Blank } from '../common/states'
import { refusalToWrite, useEditor } from '../editor/context'
import { Diff } from '../editor/Diff'
import rules from '../rules/rules.module.css'
import { EntryCard } from './EntryCard'
import { t } from './text'
import { UndoDialog } from './UndoDialog'

export default function HistoryPanel() {
  const { target, scheduling } = useEditor()
  const history = useQuery(historyQuery(target))
  const [undoing, setUndoing] = useState<Schemas['HistoryEntry']>()
  const mayUndo = !refusalToWrite(scheduling)
  return (
    <Panel title={t.title} hint={t.hint} icon={History}>
      {!history.data && <Awaiting read={history} />}
      {history.data?.count === 0 && <Blank icon={History} title={t.empty} hint={t.emptyHint} />}
      {history.data?.rows.map((entry, i) => (
        <EntryCard key={`${entry.id}${i}`} entry={entry} onUndo={mayUndo ? () => setUndoing(entry) : undefined}>
          <details className={rules.advanced} open={i === 0}>
            <summary>{t.changes(entry.version)}</summary>
            <Stack gap="xs" mt={6}>
              <Diff changes={entry.changes} />
            </Stack>
          </details>
        </EntryCard>
      ))}
      {undoing && <UndoDialog target={target} entry={undoing} onClose={() => setUndoing(undefined)} />}
    </Panel>
  )
}
