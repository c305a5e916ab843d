import { useQuery } from '@tanstack/react-query'
import { suggestionsQuery } from '../../api/reads'
import type { Rule, Schemas, SectionName } from '../../api/types'
import { membersQuery } from '../../karmada/queries'
import { useCluster } from '../../shell/links'
import { valueOf } from '../conditions'

/** A value that the cluster holds, and on how many nodes. */
export interface Choice {
  value: string
  nodes?: number
}

type KnownTaint = Pick<Rule, 'key' | 'value' | 'effect'> & { nodes?: number }

function tally(taints: KnownTaint[], part: (taint: KnownTaint) => string): Choice[] {
  const counts = new Map<string, number | undefined>()
  for (const taint of taints) counts.set(part(taint), taint.nodes && taint.nodes + (counts.get(part(taint)) ?? 0))
  return [...counts].map(([value, nodes]) => ({ value, nodes }))
}

const named = (values: string[] = []): Choice[] => values.map((value) => ({ value }))

function choicesOf(known?: Schemas['Suggestions'], members: Schemas['Member'][] = []) {
  const taints: KnownTaint[] = known?.taints ?? members.flatMap((member) => member.taints)
  const memberLabels = members.flatMap((member) => Object.entries(member.labels))
  const labelValues = (key?: string): Choice[] =>
    known?.labels.find((label) => label.key === key)?.values ??
    named(memberLabels.filter(([k]) => k === key).map(([, value]) => value))
  const settings: Partial<Record<string, Choice[]>> = {
    priorityClassName: named(known?.priorityClasses.map(({ name }) => name)),
    runtimeClassName: named(known?.runtimeClasses),
  }
  return {
    labelKeys: known?.labels.map(({ key, nodes }): Choice => ({ value: key, nodes })) ?? named(memberLabels.map(([key]) => key)),
    labelValues,
    /** Those that are meant to be tolerated. */
    taints: known?.taints.filter((taint) => !taint.guarded) ?? ([] as KnownTaint[]),
    taintKeys: tally(taints, (taint) => taint.key ?? ''),
    taintValues: (key?: string) =>
      tally(
        taints.filter((taint) => taint.key === key),
        valueOf,
      ),
    topologyKeys: known?.topologyKeys.map(({ key, nodes }): Choice => ({ value: key, nodes })),
    settingValues: (key = '') => settings[key],
    members: named(members.map(({ name }) => name)),
  }
}

export type Choices = ReturnType<typeof choicesOf>

/** What a section's pickers offer. Without the right to list it they are empty, and still take any text. */
export function useChoices(section: SectionName) {
  const cluster = useCluster()
  const aboutMembers = section.startsWith('cluster_')
  const known = useQuery({ ...suggestionsQuery(cluster), enabled: !aboutMembers }).data
  const members = useQuery({ ...membersQuery(cluster), enabled: aboutMembers }).data
  return aboutMembers ? choicesOf(undefined, members) : choicesOf(known)
}
