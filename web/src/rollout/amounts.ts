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

/**
 * The edits with a setting given a value, or with none, its default. The server has accepted so many of them.
 * A later one of the same setting is an earlier keystroke, which it may refuse.
 * An amount above 0 takes the place of the edits of the key that it excludes, which the server then sets to 0.
 */
export function withSetting(edits: Edit[], accepted: number, { key, step, value }: Rule, excludes?: string): Edit[] {
  const rule = { key, step, value }
  // The other settings are those of a rolling update.
  const displacesAll = key === 'type' && value !== 'RollingUpdate'
  const displaced = Number.parseInt(valueOf(rule), 10) > 0 ? excludes : undefined
  const stays = (edit: Edit, i: number) =>
    edit.section !== 'rollout' ||
    !(displacesAll || edit.rule.key === displaced || (i >= accepted && sameSetting(edit.rule, rule)))
  return [...edits.filter(stays), { verb: value === undefined ? 'delete' : 'add', section: 'rollout', rule }]
}
