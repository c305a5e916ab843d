import { Button, Group, NumberInput, Stack } from '@mantine/core'
import { type ReactNode, useState } from 'react'
import type { Schemas } from '../api/types'
import { useWriteMutation } from '../api/useWriteMutation'
import { RefusalNotice } from '../common/Notice'
import { ConsentBox, StuckPodsBox } from '../editor/Consent'
import { isTooLong, ReasonInput } from '../editor/ReasonInput'
import { useConsent } from '../editor/useConsent'
import { minutesOf } from './duration'
import { type Action, startJob } from './job'
import { type Disruptive, JobImpact } from './JobImpact'
import { wordsFor } from './text'

interface Props {
  action: Action
  request: Schemas['BulkApplyRequest']
  /** The pace to start from. */
  pace?: { wave?: number | null; waveTimeout?: string }
  /** Of the impact that a plan shows. */
  impactToken?: string
  offersStuckPods: boolean
  nodes: boolean
  label: string
  onStarted: () => unknown
  /** Other buttons. */
  children?: ReactNode
}

const whole = { hideControls: true, allowDecimal: false, allowNegative: false, flex: '1 1 220px' }

/** A job's pace and reason, the tick that a destructive one needs, and the button that starts it. */
export function JobForm({ action, request, pace, impactToken, offersStuckPods, nodes, label, onStarted, children }: Props) {
  const t = wordsFor(nodes)
  const [wave, setWave] = useState<number | string>(pace?.wave ?? 10)
  const [minutes, setMinutes] = useState<number | string>(minutesOf(pace?.waveTimeout ?? '10m'))
  const [reason, setReason] = useState('')
  const [deleteStuckPods, setDeleteStuckPods] = useState(false)
  const consent = useConsent<Disruptive>(impactToken)
  const start = useWriteMutation({
    mutationFn: () =>
      startJob(
        action,
        {
          ...request,
          wave: Number(wave),
          waveTimeout: `${minutes}m`,
          reason: reason.trim() || undefined,
          impactToken: consent.impactToken,
        },
        offersStuckPods && deleteStuckPods,
      ),
    onSuccess: onStarted,
    onError: (refusal) => consent.hear(refusal),
  })
  // An emptied box is not 0, which would write everything at once.
  const ready = wave !== '' && Number(minutes) > 0 && !isTooLong(reason) && !consent.waits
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
      {start.error?.reason !== 'NeedsConfirmation' && <RefusalNotice refusal={start.error} />}
      {consent.refused && <JobImpact impact={consent.refused} />}
      {offersStuckPods && <StuckPodsBox checked={deleteStuckPods} onChange={setDeleteStuckPods} />}
      <ConsentBox consent={consent} />
      <Group justify="flex-end" gap="xs">
        {children}
        <Button
          color={consent.asks ? 'red' : undefined}
          disabled={!ready}
          loading={start.isPending}
          onClick={() => start.mutate()}
        >
          {label}
        </Button>
      </Group>
    </Stack>
  )
}
