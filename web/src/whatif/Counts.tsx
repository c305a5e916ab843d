import { Stack, Text } from '@mantine/core'
import { Tag } from '../common/Tag'
import { number } from '../i18n'
import { t } from './text'
import { looks, type Outcome, outcomes, type Tally } from './verdicts'
import classes from './whatif.module.css'

/** It is workloads that recover, and not their nodes. */
const wordFor = (outcome: Outcome, ofNodes?: boolean) => (ofNodes && outcome === 'recovers' ? t.safe : t.outcomes[outcome])

interface Props {
  label: string
  tally: Tally
  drain: boolean
  ofNodes?: boolean
}

/** How many workloads, or groups, have each verdict. The usual verdicts are there even at 0. */
export function Counts({ label, tally, drain, ofNodes }: Props) {
  const isUsual = (outcome: Outcome) => outcome !== 'returns' && (drain || outcome !== 'blocked')
  return (
    <Stack gap={4}>
      <Text size="xs" c="dimmed">
        {label}
      </Text>
      <ul className={classes.counts} aria-label={t.counts}>
        {outcomes
          .filter((outcome) => tally[outcome] > 0 || isUsual(outcome))
          .map((outcome) => {
            const { tone, icon: Icon } = looks[outcome]
            return (
              <li key={outcome} data-tone={tally[outcome] > 0 ? tone : undefined} title={t.meanings[outcome]}>
                <Icon size={15} />
                <b>{number(tally[outcome])}</b> {wordFor(outcome, ofNodes)}
              </li>
            )
          })}
      </ul>
    </Stack>
  )
}

export const OutcomeTag = ({ outcome, ofNodes }: { outcome: Outcome; ofNodes?: boolean }) => (
  <Tag {...looks[outcome]} title={t.meanings[outcome]}>
    {wordFor(outcome, ofNodes)}
  </Tag>
)
