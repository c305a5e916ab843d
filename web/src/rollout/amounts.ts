import type { Edit, Rule } from '../api/types'
import { valueOf } from '../rules/conditions'

/** What was typed, as a count or a percentage. Anything else goes to the server as it is, to be refused with the reason. */
export function amountOf(typed: string, percent: boolean): number | string {
  const digits = typed.replace(/[%％\s]/g, '')
  if (percent || /[%％]/.test(typed)) return `${digits}%`
  return /^\d{1,9}$/.test(digits) ? Number(digits) : digits
}

export const sameSetting = (a: Rule, b: Rule) => a.key === b.key && (a.step ?? undefined) === (b.step ?? undefined)

export const editOf = (edits: Edit[], setting: Rule) =>
  edits.findLastIndex((edit) => edit.section === 'rollout' && sameSetting(edit.rule, setting))

/** The draft with a setting given a value, or with none, its default. Going back to what is stored leaves no edit. */
export function withSetting(edits: Edit[], stored: Rule[], { key, step, value }: Rule): Edit[] {
  const rule = { key, step, value }
  // The other settings are those of a rolling update.
  const displaced = (edit: Edit) => sameSetting(edit.rule, rule) || (key === 'type' && value !== 'RollingUpdate')
  const others = edits.filter((edit) => edit.section !== 'rollout' || !displaced(edit))
  const held = stored.find((row) => sameSetting(row, rule))
  if (value === undefined) return held && !held.default ? [...others, { verb: 'delete', section: 'rollout', rule }] : others
  return held && valueOf(held) === valueOf(rule) ? others : [...others, { verb: 'add', section: 'rollout', rule }]
}
