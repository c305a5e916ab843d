// Arranges the names in an answer for drawing. What becomes of a node is the server's word.
import type { Schemas } from '../api/types'

export const fates = ['kept', 'gained', 'lost', 'rejected', 'untouched'] as const

export type Fate = (typeof fates)[number]

/** The fates in a preview. A what-if has gained, lost and untouched. */
export type Fit = Exclude<Fate, 'untouched'>

export type NodeGroup = Schemas['NodeGroup']

export const fits = (fate: Fate) => fate === 'kept' || fate === 'gained'

/** Looks a node up in the lists of names, where a later list wins. */
export function fateFinder<F extends Fate>(lists: [F, Iterable<string>][], otherwise: F) {
  const known = new Map(lists.flatMap(([fate, names]) => Array.from(names, (name) => [name, fate])))
  return (name: string) => known.get(name) ?? otherwise
}

export const podsByNode = (list: Schemas['Occupancy'][]) => new Map(list.map(({ node, pods }) => [node, pods]))

/** A label's value may be empty. */
export const valueText = (value: string) => value || '""'

/** Past this many, groups are no longer told apart: a label such as the hostname has one for each node. */
const maxGroups = 12

/** The largest groups in their own order, and the nodes of all the others. */
export function foldGroups(groups: NodeGroup[]) {
  if (groups.length <= maxGroups) return { shown: groups, folded: [] }
  const largest = new Set(groups.toSorted((a, b) => b.nodes.length - a.nodes.length).slice(0, maxGroups - 1))
  return { shown: groups.filter((group) => largest.has(group)), folded: groups.filter((group) => !largest.has(group)) }
}

/** Nodes of one fate stand together, so that thousands read as a few areas. */
export const byFate = (nodes: string[], fateOf: (name: string) => Fate) =>
  fates.flatMap((fate) => nodes.filter((name) => fateOf(name) === fate))

/** Each fate of a map has its own shape, in a cell 10 units wide, so that colour is never the only sign. */
export const shapes: Record<Fate, string> = {
  kept: 'm1 1h8v8h-8z',
  gained: 'm3.5 .5h3v3h3v3h-3v3h-3v-3h-3v-3h3z',
  lost: 'm2.4 .6l2.6 2.6 2.6-2.6 1.8 1.8-2.6 2.6 2.6 2.6-1.8 1.8-2.6-2.6-2.6 2.6-1.8-1.8 2.6-2.6-2.6-2.6z',
  rejected: 'm3 3h4v4h-4z',
  untouched: 'm2.5 2.5h5v5h-5z',
}

export const fateTones = { kept: 'info', gained: 'good', lost: 'danger', rejected: 'neutral', untouched: 'neutral' } as const
