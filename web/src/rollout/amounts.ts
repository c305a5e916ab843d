import type { Edit, Rule } from '../api/types'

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
 */
export function withSetting(edits: Edit[], accepted: number, { key, step, value }: Rule): Edit[] {
  const rule = { key, step, value }
  // The other settings are those of a rolling update.
  const displacesAll = key === 'type' && value !== 'RollingUpdate'
  const stays = (edit: Edit, i: number) =>
    edit.section !== 'rollout' || !(displacesAll || (i >= accepted && sameSetting(edit.rule, rule)))
  return [...edits.filter(stays), { verb: value === undefined ? 'delete' : 'add', section: 'rollout', rule }]
}
