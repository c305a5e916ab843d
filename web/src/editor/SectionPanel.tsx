import { Button, Stack } from '@mantine/core'
import { Lock, Plus } from 'lucide-react'
import { useEffect, useRef } from 'react'
import type { SectionName } from '../api/types'
import { Panel } from '../common/Panel'
import { Tag } from '../common/Tag'
import { forms } from '../rules/forms'
import { sections } from '../rules/sections'
import { lockOf, useEditor } from './context'
import { DraftForm } from './DraftForm'
import { RuleCard, rowKey } from './RuleCard'
import { Terms } from './Terms'
import { t } from './text'

export function SectionPanel({ section }: { section: SectionName }) {
  const { scheduling, basis, rowsOf, form, setForm, draft } = useEditor()
  const { title, hint, icon } = sections[section]
  const rows = rowsOf(section)
  const open = form?.section === section ? form : undefined
  // The form stands in place of its row, unless that is new or someone else has changed it.
  const inPlace = open?.row && rows.some((row) => open.row && rowKey(row) === rowKey(open.row))
  const addButton = useRef<HTMLButtonElement>(null)
  const editing = !!open
  useEffect(() => {
    // When the form closes, the keyboard carries on from its section.
    const button = addButton.current
    return editing ? () => button?.focus({ preventScroll: true }) : undefined
  }, [editing])
  const shownForm = open && <DraftForm form={open} />
  const card = (row: (typeof rows)[number]) =>
    open?.row && rowKey(row) === rowKey(open.row) ? (
      <div key={rowKey(row)}>{shownForm}</div>
    ) : (
      <RuleCard key={rowKey(row)} row={row} rows={rows} />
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
      disabled={!!form || (!!draft.refusal && draft.edits.length > 0)}
      onClick={() => setForm({ section, basis, rule: forms[section].blank })}
    >
      {t.add}
    </Button>
  )
  return (
    <Panel title={title} hint={hint} icon={icon} action={action}>
      {(rows.length > 0 || open) && (
        <Stack gap={6}>
          {section === 'node_affinity' ? <Terms rows={rows} card={card} /> : rows.map(card)}
          {!inPlace && shownForm}
        </Stack>
      )}
    </Panel>
  )
}
