// A draft is a list of edits. These functions rewrite that list; what it does to the rows, the server says.
import type { DraftRow, Edit, Rule } from '../api/types'

export const sameEdits = (a: Edit[], b: Edit[]) => JSON.stringify(a) === JSON.stringify(b)

export const contains = (edits: Edit[], some: Edit[]) => some.every((edit) => edits.some((held) => sameEdits([held], [edit])))

export const isPreferred = (rule: Rule) => typeof rule.weight === 'number'

export const inSameTerm = (a: Rule, b: Rule) => a.term === b.term && isPreferred(a) === isPreferred(b)

/** A draft with one more edit, and where that edit stands. */
export interface Placed {
  edits: Edit[]
  index: number
}

export const appended = (edits: Edit[], edit: Edit): Placed => ({ edits: [...edits, edit], index: edits.length })

/** Edits a stored row by its id, in place of an edit that did so last. */
function editStored(edits: Edit[], row: DraftRow, verb: Edit['verb'], rule: Rule): Placed {
  const edit = { verb, section: row.section, template: row.template || undefined, rule: { ...rule, id: row.rule.id } }
  const index = row.edits.at(-1) ?? -1
  return edits[index]?.rule.id === row.rule.id ? { edits: edits.with(index, edit), index } : appended(edits, edit)
}

/** Edits open new terms by number, so when one of those terms goes, the later ones move up. */
function closeTerm(edits: Edit[], rows: DraftRow[], leaving: DraftRow) {
  const { term } = leaving.rule
  const stays = (row: DraftRow) => row.state === 'kept' || row.state === 'removed' || row.edits[0] !== leaving.edits[0]
  const holdsTerm = (row: DraftRow) =>
    inSameTerm(row.was ?? {}, leaving.rule) || (stays(row) && inSameTerm(row.rule, leaving.rule))
  if (typeof term !== 'number' || rows.some(holdsTerm)) return edits
  return edits.map((edit) => {
    const sameList = edit.section === leaving.section && (edit.template ?? '') === leaving.template
    const later = edit.verb === 'add' && isPreferred(edit.rule) === isPreferred(leaving.rule) && (edit.rule.term ?? 0) > term
    return sameList && later ? { ...edit, rule: { ...edit.rule, term: (edit.rule.term ?? 0) - 1 } } : edit
  })
}

const without = (edits: Edit[], indexes: number[]) => edits.filter((_, i) => !indexes.includes(i))

/** Takes back whatever the draft does to a row. The rows are all those of its section. */
export function revert(edits: Edit[], rows: DraftRow[], row: DraftRow) {
  return without(row.state === 'removed' ? edits : closeTerm(edits, rows, row), row.edits)
}

export function remove(edits: Edit[], rows: DraftRow[], row: DraftRow) {
  if (row.state === 'added') return revert(edits, rows, row)
  return editStored(row.state === 'changed' ? closeTerm(edits, rows, row) : edits, row, 'delete', row.was ?? row.rule).edits
}

/** Removes several rows by their ids, which a concurrent change cannot make mean others, as it can a term's number. */
export function removeAll(edits: Edit[], rows: DraftRow[], some: DraftRow[]) {
  const added = some.filter((row) => row.state === 'added')
  let next = added[0]
    ? closeTerm(
        edits,
        rows.filter((row) => !some.includes(row) || row.state !== 'added'),
        added[0],
      )
    : edits
  for (const row of some) {
    if (row.state === 'kept' || row.state === 'changed') next = editStored(next, row, 'delete', row.was ?? row.rule).edits
  }
  // An edit that also put its row into other terms stays, for those terms.
  const shared = added.filter((row) => rows.some((other) => !some.includes(other) && other.edits[0] === row.edits[0]))
  const deletions = shared.map(({ section, template, rule }): Edit => ({
    verb: 'delete',
    section,
    template: template || undefined,
    rule,
  }))
  return [
    ...without(
      next,
      added.filter((row) => !shared.includes(row)).flatMap((row) => row.edits),
    ),
    ...deletions,
  ]
}

export function change(edits: Edit[], rows: DraftRow[], row: DraftRow, rule: Rule): Placed {
  const switched = isPreferred(rule) !== isPreferred(row.rule)
  const base = switched && row.state !== 'kept' ? closeTerm(edits, rows, row) : edits
  const [index = -1, ...later] = row.edits
  const origin = base[index]
  if (row.state !== 'added' || !origin) return editStored(base, row, 'update', { ...rule, term: undefined })
  const sharesTerm = rows.some((other) => other.edits[0] !== index && inSameTerm(other.rule, row.rule))
  const leavesTerm = switched || (sharesTerm && rule.weight !== row.rule.weight)
  const rewritten = { ...origin, rule: { ...rule, id: origin.rule.id, term: leavesTerm ? undefined : origin.rule.term } }
  return { edits: without(base.with(index, rewritten), later), index }
}

/** The number that opens a new required term. */
export function nextTerm(rows: DraftRow[]) {
  const required = rows.flatMap((row) => [row.rule, row.was ?? row.rule]).filter((rule) => !isPreferred(rule))
  return Math.max(-1, ...required.map((rule) => rule.term ?? 0)) + 1
}
