import { useDebouncedValue } from '@mantine/hooks'
import { createContext, use, useState } from 'react'
import type { DraftRow, Edit, Rule, Scheduling, SectionName, Target } from '../api/types'
import { useUrlState } from '../common/useUrlState'
import { isFilledIn } from '../rules/forms'
import { appended, change, inSameTerm, type Placed } from './draft'
import { useDraft, usePreview } from './useDraft'

/** A rule that is being typed, and is not in the draft yet. */
export interface OpenForm {
  section: SectionName
  rule: Rule
  /** The row that it changes, or else the term that it adds to. */
  row?: DraftRow
  term?: Pick<Rule, 'term' | 'weight'>
  everyTemplate?: boolean
  /** The object's basis when the form was opened. */
  basis: string
}

/** Nodes and other workloads' pods change with no signal. */
const followNodesEvery = 15_000

export function useEditorState(target: Target, scheduling: Scheduling) {
  const [{ template: asked }] = useUrlState(['template'])
  const { templates } = scheduling
  const template = templates.length > 1 ? (templates.find((name) => name === asked) ?? templates[0] ?? '') : ''
  const subject = { target, template, basis: scheduling.basis }
  const draft = useDraft(subject)
  const [form, setForm] = useState<OpenForm>()

  function rowsOf(section: SectionName): DraftRow[] {
    const here = (row: { template?: string }) => !template || !row.template || row.template === template
    const drafted =
      draft.edits.length > 0 ? (draft.preview?.draft ?? []).filter((row) => row.section === section && here(row)) : []
    const stored = ((scheduling.sections[section] ?? []) as Rule[]).filter(here)
    if (drafted.length > 0) return drafted.map((row) => ({ ...row, template }))
    return stored.map((rule) => ({ section, template, state: 'kept', rule: { ...rule, template: undefined }, edits: [] }))
  }

  const scoped = (edits: Edit[]) => edits.map((edit) => ({ ...edit, template: edit.template ?? (template || undefined) }))

  function withForm({ section, rule, row, term, everyTemplate }: OpenForm): Placed {
    if (row) return change(draft.edits, rowsOf(section), row, rule)
    const staysInTerm = term && inSameTerm(term, { ...rule, term: term.term }) && term.weight === rule.weight
    const added = { ...rule, term: staysInTerm ? term.term : undefined }
    return appended(draft.edits, { verb: 'add', section, template: everyTemplate ? '*' : template || undefined, rule: added })
  }

  const [paused] = useDebouncedValue(form, 30)
  const typing = form && paused?.section === form.section && isFilledIn(paused.section, paused.rule)
  const live = usePreview(subject, typing ? withForm(paused).edits : draft.edits, followNodesEvery)

  return { ...subject, subject, scheduling, draft, form, setForm, withForm, rowsOf, scoped, live }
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
