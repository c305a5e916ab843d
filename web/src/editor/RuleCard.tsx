import { Text } from '@mantine/core'
import { Pencil, Trash2, Undo2 } from 'lucide-react'
import type { DraftRow, SectionName } from '../api/types'
import { IconButton } from '../common/IconButton'
import { Tag } from '../common/Tag'
import { plain } from '../rules/phrase'
import classes from '../rules/rules.module.css'
import { Sentence } from '../rules/Sentence'
import { sentence } from '../rules/sentences'
import { lockOf, useEditor } from './context'
import { remove, revert } from './draft'
import { t } from './text'

/** Tells a row from the others of its section. A new row has no id, but only one edit made it. */
export const rowKey = ({ rule, edits }: DraftRow) => rule.id ?? `${edits[0] ?? ''}/${rule.term ?? ''}`

const tones = { kept: undefined, added: 'good', changed: 'info', removed: 'danger' } as const

export function RuleCard({ row, rows }: { row: DraftRow; rows: DraftRow[] }) {
  const { scheduling, basis, draft, form, setForm } = useEditor()
  const { state, rule, was } = row
  const section = row.section as SectionName
  const words = sentence(section, rule)
  const [said, busy] = [plain(words), !draft.current]
  const removed = state === 'removed'
  return (
    <div className={classes.row} data-tone={tones[state]} role="group" aria-label={said}>
      <div className={classes.words}>
        {removed ? (
          <del>
            <Sentence words={words} />
          </del>
        ) : (
          <Sentence words={words} />
        )}
        {was && (
          <Text size="xs" c="dimmed">
            {t.was + plain(sentence(section, was))}
          </Text>
        )}
      </div>
      {state !== 'kept' && <Tag tone={tones[state]}>{t.states[state]}</Tag>}
      {!form && !lockOf(scheduling, section) && (
        <>
          {state === 'changed' && (
            <IconButton
              icon={Undo2}
              label={t.revert(said)}
              busy={busy}
              onClick={() => draft.set(revert(draft.edits, rows, row))}
            />
          )}
          {!removed && (
            <IconButton icon={Pencil} label={t.edit(said)} busy={busy} onClick={() => setForm({ section, basis, row, rule })} />
          )}
          <IconButton
            icon={removed ? Undo2 : Trash2}
            label={removed ? t.revert(said) : t.remove(said)}
            busy={busy}
            onClick={() => draft.set((removed ? revert : remove)(draft.edits, rows, row))}
          />
        </>
      )}
    </div>
  )
}
