import { Button, Checkbox, Group, NumberInput, Stack } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import type { Schemas } from '../api/types'
import { Literals } from '../common/Literal'
import { RefusalNotice } from '../common/Notice'
import { isTooLong, ReasonInput } from '../editor/ReasonInput'
import { t as editor } from '../editor/text'
import { minutesOf } from './duration'
import { type Action, addressOf, type Row, startJob } from './job'
import { t } from './text'

interface Props {
  action: Action
  request: Schemas['BulkApplyRequest']
  /** The pace to start from. */
  pace?: { wave?: number | null; waveTimeout?: string }
  /** It is known beforehand that the job deletes pods. */
  destroys?: boolean
  label: string
  onStarted: () => unknown
  /** Other buttons. */
  children?: ReactNode
}

const whole = { hideControls: true, allowDecimal: false, allowNegative: false, flex: '1 1 220px' }

/** A job's pace and reason, the tick that a destructive one needs, and the button that starts it. */
export function JobForm({ action, request, pace, destroys, label, onStarted, children }: Props) {
  const [wave, setWave] = useState<number | string>(pace?.wave ?? 10)
  const [minutes, setMinutes] = useState<number | string>(minutesOf(pace?.waveTimeout ?? '10m'))
  const [reason, setReason] = useState('')
  const [confirmed, setConfirmed] = useState(false)
  const [demanded, setDemanded] = useState(false)
  const start = useMutation({
    mutationFn: () =>
      startJob(
        action,
        { ...request, wave: Number(wave), waveTimeout: `${minutes}m`, reason: reason.trim() || undefined },
        confirmed,
      ),
    onSuccess: onStarted,
    onError: (refusal) => refusal.reason === 'NeedsConfirmation' && setDemanded(true),
  })
  const asks = !!destroys || demanded
  const hazards = start.error?.reason === 'NeedsConfirmation' && (start.error.data as { rows?: Row[] } | undefined)?.rows
  // An emptied box is not 0, which would write everything at once.
  const ready = wave !== '' && Number(minutes) > 0 && !isTooLong(reason) && (confirmed || !asks)
  return (
    <Stack gap="sm">
      <Group gap="xs" align="flex-start">
        <NumberInput {...whole} label={t.wave} description={t.waveHint} value={wave} onChange={setWave} />
        <NumberInput
          {...whole}
          allowDecimal
          min={0.01}
          label={t.timeout}
          description={t.timeoutHint}
          value={minutes}
          onChange={setMinutes}
        />
        <ReasonInput flex="3 1 320px" value={reason} onChange={setReason} />
      </Group>
      <RefusalNotice refusal={start.error} />
      {hazards && <Literals names={hazards.map(addressOf)} />}
      {asks && (
        <Checkbox
          color="red"
          label={editor.confirm}
          checked={confirmed}
          onChange={(event) => setConfirmed(event.target.checked)}
        />
      )}
      <Group justify="flex-end" gap="xs">
        {children}
        <Button
          color={asks ? 'red' : undefined}
          disabled={!ready}
          loading={start.isPending}
          onClick={(event) => event.detail < 2 && start.mutate()}
        >
          {label}
        </Button>
      </Group>
    </Stack>
  )
}
