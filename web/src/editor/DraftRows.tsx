import { Stack, Title } from '@mantine/core'
import { X } from 'lucide-react'
import type { DraftRow } from '../api/types'
import { IconButton } from '../common/IconButton'
import { lookOf } from '../rules/sections'
import { t as rules } from '../rules/text'
import { useEditor } from './context'
import { without } from './draft'
import { RuleRow, said } from './RuleRow'
import { Caption, TermList } from './TermList'
import { t } from './text'

/** What the draft does, row by row. Node affinity is shown whole, since a term's meaning depends on the others. */
export function DraftRows({ busy }: { busy: boolean }) {
  const { template, draft, frozen } = useEditor()
  const titleOf = (row: DraftRow) => [lookOf(row.section).title, template && row.template].filter(Boolean).join(' · ')
  const edited = draft.rows.filter(({ state }) => state !== 'kept')
  if (edited.length === 0) return null
  const card = (row: DraftRow) => (
    <RuleRow key={row.id} {...row}>
      {row.state !== 'kept' && !frozen && (
        <IconButton
          icon={X}
          label={rules.drop(said(row))}
          busy={busy || !draft.current}
          onClick={() => draft.set(without(draft.value, row.edits))}
        />
      )}
    </RuleRow>
  )
  return (
    <>
      <Title order={3}>{t.yourEdits}</Title>
      {[...new Set(edited.map(titleOf))].map((title) => {
        const rows = draft.rows.filter((row) => titleOf(row) === title)
        return (
          <Stack key={title} gap={6} role="group" aria-label={title}>
            <Caption>{title}</Caption>
            {rows[0]?.termId ? <TermList rows={rows} card={card} /> : rows.filter(({ state }) => state !== 'kept').map(card)}
          </Stack>
        )
      })}
    </>
  )
}
