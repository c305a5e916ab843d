import { Divider, Group, Text } from '@mantine/core'
import { Fragment, type ReactNode } from 'react'
import type { DraftRow } from '../api/types'
import rules from '../rules/rules.module.css'
import classes from './editor.module.css'
import { t } from './text'

type TermRow = Pick<DraftRow, 'rule' | 'termId'>

/** The rows of each term, as the server has grouped them. */
export function termsOf<Row extends TermRow>(rows: Row[]) {
  const terms = new Map<string, Row[]>()
  for (const row of rows) if (row.termId) terms.set(row.termId, [...(terms.get(row.termId) ?? []), row])
  const weighted = (term: Row[]) => term.some(({ rule }) => typeof rule.weight === 'number')
  return { required: [...terms.values()].filter((term) => !weighted(term)), preferred: [...terms.values()].filter(weighted) }
}

/** What a term is called on the page, if the rows hold it. */
export function termTitle(rows: TermRow[], termId?: string) {
  const { required, preferred } = termsOf(rows)
  const placeIn = (terms: TermRow[][]) => terms.findIndex((term) => term[0]?.termId === termId) + 1
  const [term, preference] = [placeIn(required), placeIn(preferred)]
  return term ? t.term(term) : preference ? t.preference(preference) : undefined
}

export const Or = () => <Divider label={<b>{t.or}</b>} my={-2} />

export const And = () => <div className={classes.joint}>{t.and}</div>

export const Caption = ({ children }: { children: ReactNode }) => (
  <Text size="xs" fw={600} c="dimmed">
    {children}
  </Text>
)

interface Props<Row> {
  rows: Row[]
  card: (row: Row) => ReactNode
  /** What stands beside a term's title, under its rows, and after the required terms. */
  actions?: (term: Row[], title: string) => ReactNode
  under?: (term: Row[]) => ReactNode
  afterRequired?: ReactNode
}

/** Node affinity, with its ANDs and ORs drawn as groups. */
export function TermList<Row extends TermRow>({ rows, card, actions, under, afterRequired }: Props<Row>) {
  const { required, preferred } = termsOf(rows)
  const draw = (term: Row[], title: string) => (
    <div className={rules.term} role="group" aria-label={title}>
      <Group gap={4} pl={4} pr={7} mih={actions && 28}>
        <Text size="xs" fw={600} flex={1}>
          {title}
        </Text>
        {actions?.(term, title)}
      </Group>
      {term.flatMap((row, i) => [i > 0 && <And key={`and${i}`} />, card(row)])}
      {under?.(term)}
    </div>
  )
  return (
    <>
      {required.length > 0 && <Caption>{t.required}</Caption>}
      {required.map((term, i) => (
        <Fragment key={term[0]?.termId}>
          {i > 0 && <Or />}
          {draw(term, t.term(i + 1))}
        </Fragment>
      ))}
      {afterRequired}
      {preferred.length > 0 && <Caption>{t.preferred}</Caption>}
      {preferred.map((term, i) => (
        <Fragment key={term[0]?.termId}>{draw(term, t.preference(i + 1))}</Fragment>
      ))}
    </>
  )
}
