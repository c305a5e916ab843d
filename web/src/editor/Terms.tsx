import { Button, Divider, Group, Text } from '@mantine/core'
import { Plus, Trash2 } from 'lucide-react'
import { Fragment, type ReactNode } from 'react'
import type { DraftRow, Rule } from '../api/types'
import { IconButton } from '../common/IconButton'
import { forms } from '../rules/forms'
import rules from '../rules/rules.module.css'
import { lockOf, useEditor } from './context'
import { isPreferred, nextTerm, removeAll } from './draft'
import classes from './editor.module.css'
import { rowKey } from './RuleCard'
import { t } from './text'

const section = 'node_affinity'

interface Props {
  rows: DraftRow[]
  card: (row: DraftRow) => ReactNode
}

function termsOf(rows: DraftRow[], preferred: boolean) {
  const ofKind = rows.filter((row) => isPreferred(row.rule) === preferred)
  const numbers = [...new Set(ofKind.map((row) => row.rule.term ?? 0))].sort((a, b) => a - b)
  return numbers.map((term) => ({ term, members: ofKind.filter((row) => (row.rule.term ?? 0) === term) }))
}

/** Node affinity, with its ANDs and ORs drawn as groups. */
export function Terms({ rows, card }: Props) {
  const [required, preferred] = [termsOf(rows, false), termsOf(rows, true)]
  const caption = (text: string) => (
    <Text size="xs" fw={600} c="dimmed">
      {text}
    </Text>
  )
  return (
    <>
      {required.length > 0 && caption(t.required)}
      {required.map(({ term, members }, i) => (
        <Fragment key={term}>
          {i > 0 && <Divider label={<b>{t.or}</b>} my={-2} />}
          <Term title={t.term(i + 1)} members={members} rows={rows} card={card} />
        </Fragment>
      ))}
      {required.length > 0 && <AddTo term={{ term: nextTerm(rows) }} label={t.addOr} />}
      {preferred.length > 0 && caption(t.preferred)}
      {preferred.map(({ term, members }, i) => (
        <Term key={term} title={t.preference(i + 1)} members={members} rows={rows} card={card} />
      ))}
    </>
  )
}

function Term({ title, members, rows, card }: Props & { title: string; members: DraftRow[] }) {
  const { scheduling, draft, form } = useEditor()
  const standing = members.find((row) => row.state !== 'removed')
  return (
    <div className={rules.term} role="group" aria-label={title}>
      <Group gap={4} pl={4} pr={7} mih={28}>
        <Text size="xs" fw={600} flex={1}>
          {title}
        </Text>
        {standing && <AddTo term={{ term: standing.rule.term, weight: standing.rule.weight }} label={t.addAnd} />}
        {standing && !form && !lockOf(scheduling, section) && (
          <IconButton
            icon={Trash2}
            label={t.removeTerm(title)}
            busy={!draft.current}
            onClick={() => draft.set(removeAll(draft.edits, rows, members))}
          />
        )}
      </Group>
      {members.map((row, i) => (
        <Fragment key={rowKey(row)}>
          {i > 0 && <div className={classes.joint}>{t.and}</div>}
          {card(row)}
        </Fragment>
      ))}
    </div>
  )
}

function AddTo({ term, label }: { term: Pick<Rule, 'term' | 'weight'>; label: string }) {
  const { scheduling, basis, draft, form, setForm } = useEditor()
  if (form || lockOf(scheduling, section)) return null
  const open = () => setForm({ section, basis, term, rule: { ...forms[section].blank, weight: term.weight } })
  return (
    <Button
      variant="subtle"
      size="compact-xs"
      w="fit-content"
      leftSection={<Plus size={12} />}
      aria-disabled={!draft.current}
      onClick={draft.current ? open : undefined}
    >
      {label}
    </Button>
  )
}
