import { useQuery } from '@tanstack/react-query'
import { useEffect, useEffectEvent, useState } from 'react'
import { flushSync } from 'react-dom'
import { catchUp, wasWritten, type WriteOptions } from '../api/object'
import { queryClient, refresh, writing } from '../api/queryClient'
import type { Refusal } from '../api/refusal'
import type { Result, Target } from '../api/types'
import { useWriteMutation } from '../api/useWriteMutation'
import { announceWrite } from './announceWrite'
import type { Confirmation } from './Consent'
import { useConsent } from './useConsent'

/** Sends the write with these options. */
type Send = (options: Pick<WriteOptions, 'impactToken' | 'reason' | 'id'>) => Promise<Result>

/** Failures that can come after the cluster has stored the write. */
const isLostReply = ({ reason }: Refusal) => ['Unreachable', 'ClusterUnavailable', 'TimedOut', 'Internal'].includes(reason)

const readBackEvery = 2_000

// crypto.randomUUID is missing on plain http.
const newId = () => Array.from(crypto.getRandomValues(new Uint8Array(8)), (byte) => byte.toString(16).padStart(2, '0')).join('')

/**
 * One write to an object. If it destroys something, by the preview's word or the write's own refusal, it waits for a tick.
 * If its reply is lost, the object's history says whether it was written.
 */
export function useWrite(target: Target, dryRun: Pick<Result, 'confirmation'> | undefined, send: Send, onDone: () => void) {
  const foreseen = dryRun?.confirmation
  const consent = useConsent<Confirmation>(foreseen?.impactToken, dryRun)
  const [reason, setReason] = useState('')
  /** The attempts whose replies were lost. */
  const [unanswered, setUnanswered] = useState<string[]>([])

  /** There is no result where the write was found by reading back. */
  async function finish(result?: Result) {
    await catchUp(target, result)
    flushSync(onDone) // or the applied draft would be previewed once more, on top of itself
    announceWrite(target, result)
    void queryClient.invalidateQueries({ queryKey: ['live', target.cluster] })
  }

  const write = useWriteMutation({
    mutationKey: writing,
    async mutationFn(id: string) {
      try {
        return await send({ impactToken: consent.impactToken, reason: reason.trim() || undefined, id })
      } catch (refusal) {
        const ids = isLostReply(refusal as Refusal) ? [...unanswered, id] : unanswered
        setUnanswered(ids)
        if (ids.length > 0 && (await wasWritten(target, ids).catch(() => false))) return undefined
        throw refusal
      }
    },
    onSuccess: finish,
    onError(refusal) {
      consent.hear(refusal)
      void refresh(target.cluster)
    },
  })

  // Berth may still be out of reach, or the write still on its way.
  const readBack = useQuery({
    queryKey: ['readBack', unanswered],
    queryFn: () => wasWritten(target, unanswered),
    enabled: write.isError && unanswered.length > 0,
    refetchInterval: readBackEvery,
    gcTime: 0,
  })
  const found = write.isError && !!readBack.data
  const onFound = useEffectEvent(() => void finish())
  useEffect(() => {
    if (found) onFound()
  }, [found])

  const lost = !!write.error && isLostReply(write.error)
  return {
    isPending: write.isPending,
    error: write.error,
    /** What reading back says of a write whose reply was lost. */
    lost: lost && (readBack.isSuccess && !readBack.data ? ('unwritten' as const) : ('unknown' as const)),
    start: () => write.mutate(newId()),
    foreseen,
    consent,
    reason,
    setReason,
  }
}
