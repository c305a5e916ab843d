import type { Schemas } from '../api/types'
import { Tag } from '../common/Tag'
import { number } from '../i18n'
import { t } from './text'
import { looks, type Outcome, tally } from './verdicts'
import classes from './whatif.module.css'

export function Counts({ counts, drain }: { counts: Schemas['WhatIfCounts']; drain: boolean }) {
  return (
    <ul className={classes.counts} aria-label={t.counts}>
      {tally(counts)
        .filter(({ outcome }) => drain || outcome !== 'blocked')
        .map(({ outcome, count }) => {
          const { tone, icon: Icon } = looks[outcome]
          return (
            <li key={outcome} data-tone={count > 0 ? tone : undefined} title={t.meanings[outcome]}>
              <Icon size={15} />
              <b>{number(count)}</b> {t.outcomes[outcome]}
            </li>
          )
        })}
    </ul>
  )
}

export const OutcomeTag = ({ outcome }: { outcome: Outcome }) => (
  <Tag {...looks[outcome]} title={t.meanings[outcome]}>
    {t.outcomes[outcome]}
  </Tag>
)
