import { Text } from '@mantine/core'
import type { ReactNode } from 'react'
import type { DraftRow } from '../api/types'
import { Tag } from '../common/Tag'
import { plain } from '../rules/phrase'
import classes from '../rules/rules.module.css'
import { Sentence } from '../rules/Sentence'
import { sentence } from '../rules/sentences'
import { t } from './text'

type Row = Pick<DraftRow, 'section' | 'rule'>

export const said = ({ section, rule }: Row) => plain(sentence(section, rule))

const tones = { kept: undefined, added: 'good', changed: 'info', removed: 'danger' } as const

/** A rule as a sentence, marked with what the draft does to it. */
export function RuleRow({ section, rule, state = 'kept', was, children }: Row & Partial<DraftRow> & { children?: ReactNode }) {
  const words = <Sentence words={sentence(section, rule)} />
  return (
    <div className={classes.row} data-tone={tones[state]} role="group" aria-label={said({ section, rule })}>
      <div className={classes.words}>
        {state === 'removed' ? <del>{words}</del> : words}
        {was && (
          <Text size="xs" c="dimmed">
            {t.was + said({ section, rule: was })}
          </Text>
        )}
      </div>
      <div className={classes.actions}>
        {state !== 'kept' && <Tag tone={tones[state]}>{t.states[state]}</Tag>}
        {children}
      </div>
    </div>
  )
}
