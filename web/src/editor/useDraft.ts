import { useIsMutating, useQuery } from '@tanstack/react-query'
import { useEffect, useEffectEvent } from 'react'
import { draftQuery, isOutdated, type Previewed, previewQuery, targetKey } from '../api/object'
import { queryClient, writing } from '../api/queryClient'
import { isOutage, unlessOutage } from '../api/refusal'
import type { Draft, Edit, Rebased } from '../api/types'
import { announce } from '../common/announce'
import { useHeld } from '../common/useHeld'
import { useStored } from '../common/useStored'
import { t } from './text'

export type Subject = Omit<Previewed, 'edits'>

/** A quick preview that keeps its last answer, and its last refusal, on show until the next arrives. In an outage it is stale. */
export function usePreview(subject: Subject, edits: Edit[], refetchInterval: number | false = false) {
  const read = useQuery({
    ...previewQuery({ ...subject, edits }),
    refetchInterval: ({ state }) => !state.error && refetchInterval,
  })
  const error = useHeld(isOutdated(read.error) ? null : read.error, read.isPending)
  return { read, preview: useHeld(read.data, !read.data), refusal: unlessOutage(error), stale: isOutage(error) }
}

/**
 * The edits that wait to be applied to one object. The tab keeps the draft as it was last sent, and the server
 * rebases it whenever the object changes. bare is its answer for no edits.
 */
export function useDraft(subject: Subject, bare: Rebased) {
  const { target } = subject
  const [sent, store] = useStored<Draft | undefined>(`draft.${targetKey(target)}`, undefined)
  const read = useQuery(draftQuery(target, sent))
  // The draft's own write would otherwise look like a change from outside.
  const isWriting = useIsMutating({ mutationKey: writing }) > 0
  const answer = useHeld(read.data, isWriting && !!sent)
  const last = useHeld(answer, !answer)
  const { basis, edits, rows, conflicts, moved } = answer ?? (last?.basis === bare.basis ? last : bare)
  const value = answer?.draft ?? sent ?? {}
  const error = useHeld(read.error, read.isPending)
  const [deleteStuckPods, setDeleteStuckPods] = useStored(`stuck.${targetKey(target)}`, false)
  const { preview, refusal, stale } = usePreview({ ...subject, deleteStuckPods }, edits)

  const emptied = !!sent && !!answer && !answer.draft.edits?.length
  const onEmptied = useEffectEvent(() => {
    if (answer?.applied) announce(t.alreadyThere(target.name, target.cluster))
    store(undefined)
  })
  useEffect(() => {
    if (emptied) onEmptied()
  }, [emptied])

  function set(next: Draft) {
    store(next.edits?.length ? next : undefined)
    if (!next.edits?.length) setDeleteStuckPods(false)
  }
  return {
    /** What the next action builds on. */
    value,
    size: value.edits?.length ?? 0,
    empty: !value.edits?.length && !deleteStuckPods,
    /** How many of its edits, from the first, the server has accepted. */
    accepted: last?.draft.edits?.length ?? 0,
    /** The edits to preview, write or export, and the basis to send with them. */
    edits,
    basis,
    rows,
    conflicts,
    /** The object's scheduling has changed since the draft was last edited. */
    moved: moved && !!sent,
    /** The rows are those of this draft, so their ids and indexes can be built on. */
    current: !!answer,
    preview,
    /** The preview may be of earlier edits, or of the cluster as it was. */
    stale: stale || isOutage(error),
    refusal: unlessOutage(error) ?? refusal,
    /** The places in the draft of the edits that the server refuses. */
    refused: answer ? [] : [...new Set(read.error?.fields.flatMap(({ edit }) => edit ?? []))],
    set,
    /** The write also deletes the pods that its controller will not replace. That needs no edits. */
    deleteStuckPods,
    setDeleteStuckPods,
    /** Sets the draft if the server accepts it, and otherwise throws its refusal. */
    async propose(next: Draft) {
      await queryClient.query(draftQuery(target, next))
      set(next)
    },
  }
}
