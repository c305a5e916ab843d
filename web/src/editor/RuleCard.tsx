import { Pencil, Trash2, Undo2 } from 'lucide-react'
import type { DraftRow, SectionName } from '../api/types'
import { IconButton } from '../common/IconButton'
import { lockOf, useEditor } from './context'
import { appending, deletion, without } from './draft'
import { RuleRow, said } from './RuleRow'
import { t } from './text'

/** A row of the editor, with what can be done to it. */
export function RuleCard({ row }: { row: DraftRow }) {
  const { scheduling, draft, frozen, openForm } = useEditor()
  const { id, state, rule } = row
  const section = row.section as SectionName
  const [words, busy] = [said(row), !draft.current]
  const revert = () => draft.set(without(draft.value, row.edits))
  const remove = () => draft.set(appending(draft.value, deletion(row, { rule: { id } })))
  const removed = state === 'removed'
  return (
    <RuleRow {...row}>
      {!frozen && !lockOf(scheduling, section) && (
        <>
          {state === 'changed' && <IconButton icon={Undo2} label={t.revert(words)} busy={busy} onClick={revert} />}
          {!removed && (
            <IconButton icon={Pencil} label={t.edit(words)} busy={busy} onClick={() => openForm({ section, rowId: id, rule })} />
          )}
          <IconButton
            icon={removed ? Undo2 : Trash2}
            label={removed ? t.revert(words) : t.remove(words)}
            busy={busy}
            onClick={removed ? revert : remove}
          />
        </>
      )}
    </RuleRow>
  )
}
