// Every action appends edits to a draft, or takes some out. The server says what they come to.
import type { Draft, DraftRow, Edit, Rule, SectionName } from '../api/types'

export const appending = (draft: Draft, ...edits: Edit[]): Draft => ({ ...draft, edits: [...(draft.edits ?? []), ...edits] })

export const without = (draft: Draft, indexes: number[]): Draft => ({
  ...draft,
  edits: draft.edits?.filter((_, i) => !indexes.includes(i)),
})

/** A deletion in the row's section and template. */
export const deletion = ({ section, template }: DraftRow, of: Pick<Edit, 'rule' | 'termId'>): Edit => ({
  verb: 'delete',
  section,
  template: template || undefined,
  ...of,
})

/** The termId of an edit that opens a term. */
export const newTerm = 'new'

/** A rule that is being typed, and is not in the draft yet. */
export interface OpenForm {
  section: SectionName
  template: string
  rule: Rule
  /** The row that it changes, or else the term that it adds to. */
  rowId?: string
  termId?: string
  everyTemplate?: boolean
  /** The draft that it was opened on, in which those ids hold. */
  draft: Draft
}

export const withForm = ({ section, template, rule, rowId, termId, everyTemplate, draft }: OpenForm) =>
  appending(draft, {
    verb: rowId ? 'update' : 'add',
    section,
    template: everyTemplate ? '*' : template || undefined,
    termId,
    rule: { ...rule, id: rowId, term: undefined, template: undefined },
  })
