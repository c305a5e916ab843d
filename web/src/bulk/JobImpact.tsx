import { Stack, Text } from '@mantine/core'
import { targetKey } from '../api/object'
import { t as common } from '../common/text'
import { type Confirmation, ConfirmationImpact, ConsentNotice } from '../editor/Consent'
import classes from '../map/map.module.css'
import { addressOf, type Row } from './job'
import { t } from './text'

/** The data of a job's NeedsConfirmation. */
export interface Disruptive {
  count: number
  rows: (Row & { impact?: Confirmation })[]
  grown?: boolean
}

const mostShown = 50

export function JobImpact({ impact: { count, rows, grown } }: { impact: Disruptive }) {
  const shown = rows.slice(0, mostShown)
  return (
    <>
      <ConsentNotice grown={grown}>{t.disruptive(count)}</ConsentNotice>
      {shown.map(({ impact, ...row }) => (
        <Stack key={targetKey(row)} gap={4} role="group" aria-label={addressOf(row)}>
          <Text size="sm" fw={600}>
            {addressOf(row)}
          </Text>
          <Text size="sm" className={classes.clause}>
            {row.msg}
          </Text>
          {impact && <ConfirmationImpact confirmation={impact} />}
        </Stack>
      ))}
      {count > shown.length && <Text size="sm">{common.more(count - shown.length)}</Text>}
    </>
  )
}
