import { Button, Stack, Text } from '@mantine/core'
import { GitMerge } from 'lucide-react'
import { Fragment } from 'react'
import type { Schemas } from '../api/types'
import { Notice } from '../common/Notice'
import { lookOf } from '../rules/sections'
import { useEditor } from './context'
import classes from './editor.module.css'
import { RuleRow } from './RuleRow'
import { And, Caption, Or } from './TermList'
import { t } from './text'

type Conflict = Schemas['DraftConflict']

/** What became of the draft when the object changed. It names nobody: the change may be the user's own, or kubectl's. */
export function RebaseNotice() {
  const { draft, form } = useEditor()
  if (draft.conflicts.length === 0) {
    return (
      draft.moved && (
        <Notice tone="info" icon={GitMerge} title={t.moved}>
          {t.movedHint}
        </Notice>
      )
    )
  }
  return (
    <Stack gap={6}>
      <Notice tone="danger" icon={GitMerge} title={t.conflict}>
        {t.conflictHint} {form && t.finishForm}
      </Notice>
      {draft.conflicts.map((conflict) => (
        <Choice key={conflict.id} conflict={conflict} />
      ))}
    </Stack>
  )
}

function Choice({ conflict }: { conflict: Conflict }) {
  const { template, draft, form } = useEditor()
  const title = [lookOf(conflict.section).title, template && conflict.template].filter(Boolean).join(' · ')
  const choose = (side: 'mine' | 'theirs') =>
    draft.set({ ...draft.value, choices: { ...draft.value.choices, [conflict.id]: side } })
  return (
    <div className={classes.conflict} role="group" aria-label={t.conflictIn(title)}>
      <Text size="sm" className={classes.across}>
        <b>{title}</b> {conflict.msg}
      </Text>
      {conflict.base.length > 0 && (
        <Stack gap={4} className={classes.across} role="group" aria-label={t.versions.base}>
          <Version conflict={conflict} side="base" />
        </Stack>
      )}
      {(['theirs', 'mine'] as const).map((side) => (
        <Stack key={side} gap={4} role="group" aria-label={t.versions[side]}>
          <Version conflict={conflict} side={side} />
          <Button
            size="xs"
            variant="default"
            mt="auto"
            disabled={!!form || (side === 'mine' && conflict.onlyTheirs)}
            onClick={() => choose(side)}
          >
            {t.keep[side]}
          </Button>
        </Stack>
      ))}
    </div>
  )
}

function Version({ conflict, side }: { conflict: Conflict; side: keyof typeof t.versions }) {
  const rows = conflict[side]
  return (
    <>
      <Caption>{t.versions[side]}</Caption>
      {rows.length === 0 && (
        <Text size="sm" py={8}>
          {t.noRule}
        </Text>
      )}
      {rows.map(({ rule, termId }, i) => (
        <Fragment key={i}>
          {i > 0 && termId && (termId === rows[i - 1]?.termId ? <And /> : !rule.weight && <Or />)}
          <RuleRow section={conflict.section} rule={rule} />
        </Fragment>
      ))}
    </>
  )
}
