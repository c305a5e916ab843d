import { useDebouncedValue } from '@mantine/hooks'
import { useQuery } from '@tanstack/react-query'
import { createContext, use } from 'react'
import { draftQuery, targetKey } from '../api/object'
import { isOutage, unlessOutage } from '../api/refusal'
import type { Edit, Rebased, Scheduling, SectionName, Target } from '../api/types'
import { useHeld } from '../common/useHeld'
import { useStored } from '../common/useStored'
import { useUrlState } from '../common/useUrlState'
import { isFilledIn } from '../rules/forms'
import { appending, type OpenForm, withForm } from './draft'
import { type Subject, useDraft, usePreview } from './useDraft'
import { useStanding } from './useStanding'

/** Nodes and other workloads' pods change with no signal. */
const followNodesEvery = 15_000

/** The preview of the draft, with the open form in it once that is filled in. */
function useLive(subject: Subject, drafted: Edit[], form?: OpenForm) {
  const [paused] = useDebouncedValue(form, 30)
  const typing = !!form && paused?.section === form.section && isFilledIn(paused.section, paused.rule)
  const typed = useQuery(draftQuery(subject.target, typing ? withForm(paused) : undefined))
  const edits = useHeld(typing ? (typed.data?.edits ?? drafted) : drafted, typing && !typed.data)
  const live = usePreview(subject, edits, followNodesEvery)
  const error = useHeld(typed.error, typed.isPending)
  return { ...live, refusal: unlessOutage(error) ?? live.refusal, stale: live.stale || isOutage(error) }
}

export function useEditorState(target: Target, scheduling: Scheduling, bare: Rebased) {
  const [{ template: asked }] = useUrlState(['template'])
  const [form, setForm] = useStored<OpenForm | undefined>(`form.${targetKey(target)}`, undefined)
  const { templates } = scheduling
  const wanted = form?.template ?? asked
  const template = templates.length > 1 ? (templates.find((name) => name === wanted) ?? templates[0] ?? '') : ''
  const subject = { target, template, basis: scheduling.basis }
  const draft = useDraft(subject, bare)
  const scoped = (edits: Edit[]) => edits.map((edit) => ({ ...edit, template: edit.template ?? (template || undefined) }))
  return {
    ...subject,
    subject,
    scheduling,
    draft,
    form,
    setForm,
    openForm: (opened: Omit<OpenForm, 'template' | 'draft'>) => setForm({ ...opened, template, draft: draft.value }),
    /** The draft takes no other edits while a form is open, or a conflict waits for a choice. */
    frozen: !!form || draft.conflicts.length > 0,
    rowsOf: (section: SectionName) =>
      draft.rows.filter((row) => row.section === section && (!template || !row.template || row.template === template)),
    scoped,
    /** The draft with these edits of the chosen template. */
    withEdits: (edits: Edit[]) => appending(draft.value, ...scoped(edits)),
    live: useLive({ ...subject, deleteStuckPods: draft.deleteStuckPods }, draft.edits, form),
    standing: useStanding(subject, scheduling),
  }
}

export const EditorContext = createContext<ReturnType<typeof useEditorState> | null>(null)

/** The object that is open, its draft, and the preview that follows what is typed. */
export function useEditor() {
  const editor = use(EditorContext)
  if (!editor) throw new Error('useEditor is used outside an editor')
  return editor
}

/** Why a section can take no edits at all. One that the caller merely may not write can still be drafted and exported. */
export function lockOf({ whyNot }: Scheduling, section: string) {
  const why = whyNot[section]
  return why?.reason === 'Forbidden' ? undefined : why
}

/** Why the caller cannot apply a draft. */
export const refusalToWrite = ({ whyNot }: Scheduling) => Object.values(whyNot).find((why) => why.reason === 'Forbidden')
