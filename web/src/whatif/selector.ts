// Writes label selectors for what is clicked. Which nodes they match is the server's word.
import type { NodeGroup } from '../map/model'

/** The values, if the selector asks only for some values of this label. */
function valuesIn(selector: string, label: string) {
  const text = selector.trim()
  if (!text.startsWith(label)) return []
  const [, one, several] = /^(?:\s*==?\s*([\w.-]*)|\s+in\s*\(([^()]*)\))$/.exec(text.slice(label.length)) ?? []
  return (one ?? several)?.split(',').map((value) => value.trim()) ?? []
}

type Group = Omit<NodeGroup, 'nodes'>

export const selectsGroup = (selector: string, label: string, { value, unlabelled }: Group) =>
  unlabelled ? selector.trim() === `!${label}` : valuesIn(selector, label).includes(value)

/** Adds a group to those of the same label, or takes it out. Any other selector is replaced. */
export function toggleGroup(selector: string, label: string, group: Group) {
  const selected = selectsGroup(selector, label, group)
  if (group.unlabelled) return selected ? '' : `!${label}`
  const others = valuesIn(selector, label).filter((value) => value !== group.value)
  const values = selected ? others : [...others, group.value]
  if (values.length === 0) return ''
  return values.length === 1 ? `${label}=${values.join()}` : `${label} in (${values.join()})`
}

export const narrowed = (selector: string, label: string, value: string) =>
  [selector.trim(), `${label}=${value}`].filter(Boolean).join()

/** A selector's finished requirements, and the one that is being typed. */
export function splitLast(selector: string) {
  // A comma in an open or closed list of values ends nothing.
  const end = selector.replace(/\([^)]*/g, (list) => '('.repeat(list.length)).lastIndexOf(',') + 1
  return { finished: selector.slice(0, end), last: selector.slice(end).trim() }
}
