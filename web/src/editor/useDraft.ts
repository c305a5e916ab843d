import { useQuery } from '@tanstack/react-query'
import { type Previewed, previewQuery, targetKey } from '../api/object'
import { queryClient } from '../api/queryClient'
import type { Edit } from '../api/types'
import { useHeld } from '../common/useHeld'
import { useStored } from '../common/useStored'
import { sameEdits } from './draft'

export type Subject = Omit<Previewed, 'edits'>

/** A quick preview that keeps its last answer, and its last refusal, on show until the next arrives. */
export function usePreview(subject: Subject, edits: Edit[], refetchInterval: number | false = false) {
  const read = useQuery({
    ...previewQuery({ ...subject, edits }),
    refetchInterval: ({ state }) => !state.error && refetchInterval,
  })
  return { read, preview: useHeld(read.data, !read.data), refusal: useHeld(read.error, read.isPending) }
}

/** The edits that wait to be applied to one object. They outlast a reload. */
export function useDraft(subject: Subject) {
  const [{ basis, edits }, store] = useStored(`draft.${targetKey(subject.target)}`, { basis: '', edits: [] as Edit[] })
  const { preview, refusal } = usePreview(subject, edits)
  /** seen is the state of the object in which the user made the first edit. */
  const set = (next: Edit[], seen = subject.basis) => store({ basis: edits.length > 0 ? basis : seen, edits: next })
  return {
    edits,
    basis,
    preview,
    refusal,
    /** The preview is of these edits, so its rows can be built on. */
    current: edits.length === 0 || (!!preview && sameEdits(preview.edits, edits)),
    /** The object's scheduling has changed since the draft was begun. */
    conflict: edits.length > 0 && basis !== subject.basis,
    set,
    /** Sets the edits if the server accepts them, and otherwise throws its refusal. */
    async propose(next: Edit[], seen?: string) {
      await queryClient.query(previewQuery({ ...subject, edits: next }))
      set(next, seen)
    },
    rebase: () => store({ basis: subject.basis, edits }),
  }
}
