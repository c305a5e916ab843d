import { Button, Stack } from '@mantine/core'
import { Lock, Plus } from 'lucide-react'
import { Fragment, useEffect, useRef } from 'react'
import type { SectionName } from '../api/types'
import { Panel } from '../common/Panel'
import { Tag } from '../common/Tag'
import { forms } from '../rules/forms'
import { sections } from '../rules/sections'
import { lockOf, useEditor } from './context'
import { newTerm } from './draft'
import { DraftForm } from './DraftForm'
import { RuleCard } from './RuleCard'
import { Terms } from './Terms'
import { t } from './text'

export function SectionPanel({ section }: { section: SectionName }) {
  const { scheduling, rowsOf, form, openForm, frozen, draft } = useEditor()
  const { title, hint, icon } = sections[section]
  const rows = rowsOf(section)
  const open = form?.section === section ? form : undefined
  // The form stands in place of its row, or in its term, unless that has gone from the object meanwhile.
  const inPlace = rows.some((row) => row.id === open?.rowId || (!!open?.termId && [row.termId, newTerm].includes(open.termId)))
  const addButton = useRef<HTMLButtonElement>(null)
  const editing = !!open
  useEffect(() => {
    // When the form closes, the keyboard carries on from its section.
    const button = addButton.current
    return editing ? () => button?.focus({ preventScroll: true }) : undefined
  }, [editing])
  const shownForm = open && <DraftForm form={open} />
  const card = (row: (typeof rows)[number]) => (
    <Fragment key={row.id}>{row.id === open?.rowId ? shownForm : <RuleCard row={row} />}</Fragment>
  )
  const action = lockOf(scheduling, section) ? (
    <Tag icon={Lock}>{t.locked}</Tag>
  ) : (
    <Button
      ref={addButton}
      variant="subtle"
      size="compact-sm"
      leftSection={<Plus size={14} />}
      aria-label={t.addTo(title)}
      disabled={frozen || (!!draft.refusal && draft.size > 0)}
      onClick={() => openForm({ section, rule: forms[section].blank })}
    >
      {t.add}
    </Button>
  )
  return (
    <Panel title={title} hint={hint} icon={icon} action={action}>
      {(rows.length > 0 || open) && (
        <Stack gap={6}>
          {section === 'node_affinity' ? <Terms rows={rows} card={card} shownForm={shownForm} /> : rows.map(card)}
          {!inPlace && shownForm}
        </Stack>
      )}
    </Panel>
  )
}
