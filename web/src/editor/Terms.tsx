import { Button } from '@mantine/core'
import { Plus, Trash2 } from 'lucide-react'
import type { ReactNode } from 'react'
import type { DraftRow } from '../api/types'
import { IconButton } from '../common/IconButton'
import { forms } from '../rules/forms'
import { lockOf, useEditor } from './context'
import { appending, deletion, newTerm } from './draft'
import { And, Or, TermList, termsOf } from './TermList'
import { t } from './text'

const section = 'node_affinity'

interface Props {
  rows: DraftRow[]
  card: (row: DraftRow) => ReactNode
  shownForm: ReactNode
}

/** The terms of the editor, with the ways to add to them and to remove them. */
export function Terms({ rows, card, shownForm }: Props) {
  const { scheduling, draft, form, frozen } = useEditor()
  const editable = !frozen && !lockOf(scheduling, section)
  const hasRequired = termsOf(rows).required.length > 0
  const actions = (term: DraftRow[], title: string) => {
    const row = term.find(({ state }) => state !== 'removed')
    return (
      editable &&
      row && (
        <>
          <AddTo termId={row.termId} label={t.addAnd} />
          <IconButton
            icon={Trash2}
            label={t.removeTerm(title)}
            busy={!draft.current}
            onClick={() => draft.set(appending(draft.value, deletion(row, { termId: row.termId, rule: {} })))}
          />
        </>
      )
    )
  }
  const formAfter = (joint: ReactNode) => (
    <>
      {joint}
      {shownForm}
    </>
  )
  return (
    <TermList
      rows={rows}
      card={card}
      actions={actions}
      under={(term) => term[0]?.termId === form?.termId && formAfter(<And />)}
      afterRequired={
        form?.termId === newTerm
          ? formAfter(hasRequired && <Or />)
          : editable && hasRequired && <AddTo termId={newTerm} label={t.addOr} />
      }
    />
  )
}

function AddTo({ termId, label }: { termId?: string; label: string }) {
  const { draft, openForm } = useEditor()
  return (
    <Button
      variant="subtle"
      size="compact-xs"
      w="fit-content"
      leftSection={<Plus size={12} />}
      aria-disabled={!draft.current}
      onClick={draft.current ? () => openForm({ section, termId, rule: forms[section].blank }) : undefined}
    >
      {label}
    </Button>
  )
}
