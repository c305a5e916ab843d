import { useMutation } from '@tanstack/react-query'
import { useState } from 'react'
import { flushSync } from 'react-dom'
import { catchUp } from '../api/object'
import { refresh, writing } from '../api/queryClient'
import type { Result, Target } from '../api/types'
import { announce } from '../common/announce'
import { t } from './text'

type Send = (confirm: boolean, reason?: string) => Promise<Result>

/** One write to an object. If it destroys something, by the preview's word or the write's own refusal, it waits for a tick. */
export function useWrite(target: Target, foreseen: boolean, send: Send, onDone: () => void) {
  const [confirmed, setConfirmed] = useState(false)
  const [demanded, setDemanded] = useState(false)
  const [why, setWhy] = useState('')
  const write = useMutation({
    mutationKey: writing,
    mutationFn: () => send(confirmed, why.trim() || undefined),
    onSuccess(result) {
      flushSync(onDone) // or the applied draft would be previewed once more, on top of itself
      announce(
        [t.applied(target.name, target.cluster), ...result.warnings.filter((w) => w.code === 'Mutated').map((w) => w.msg)].join(
          ' ',
        ),
      )
      void catchUp(target, result)
    },
    onError({ reason }) {
      if (reason === 'NeedsConfirmation') setDemanded(true)
      void refresh(target.cluster)
    },
  })
  const asks = foreseen || demanded
  return { ...write, asks, confirmed, setConfirmed, why, setWhy, waits: asks && !confirmed }
}
