import { useQueries, useQuery } from '@tanstack/react-query'
import { useState } from 'react'
import { nodesQuery, suggestionsQuery } from '../api/reads'
import type { Schemas } from '../api/types'
import { labelText, taintText } from '../rules/conditions'
import type { Choice } from '../rules/forms/choices'
import { useCluster } from '../shell/links'

function choicesOf(known?: Schemas['Suggestions']): Record<Schemas['PresetParameterType'], Choice[]> {
  // A label with a value for each node, such as the hostname, marks no pool.
  const labels = (known?.labels ?? []).filter(({ valueCount, nodes }) => valueCount < nodes || nodes <= 1)
  return {
    label: labels.flatMap(({ key, values }) =>
      values.filter(({ value }) => value).map(({ value, nodes }) => ({ value: labelText(key, value), nodes })),
    ),
    taint: (known?.taints ?? [])
      .filter(({ guarded }) => !guarded)
      .map((taint) => ({ value: taintText(taint), nodes: taint.nodes })),
    text: [],
  }
}

/** A preset's inputs. A taint that follows a label starts as the one that the nodes with that label share. */
export function useParameters(parameters: Schemas['PresetParameter'][]) {
  const cluster = useCluster()
  const choices = choicesOf(useQuery(suggestionsQuery(cluster)).data)
  const [typed, setTyped] = useState<Partial<Record<string, string>>>({})
  const pools = useQueries({
    queries: parameters.map(({ type }, i) => {
      const selector = typed[parameters[i - 1]?.name ?? ''] ?? ''
      return {
        ...nodesQuery(cluster, { selector }),
        enabled: type === 'taint' && choices.label.some(({ value }) => value === selector),
      }
    }),
  })
  const sharedTaint = (i: number) => {
    const nodes = pools[i]?.isEnabled ? (pools[i].data?.rows ?? []) : []
    return choices.taint.find(
      ({ value }) => nodes.length > 0 && nodes.every((node) => node.taints.map(taintText).includes(value)),
    )?.value
  }
  return {
    choices,
    values: Object.fromEntries(parameters.map(({ name }, i) => [name, typed[name] ?? sharedTaint(i) ?? ''])),
    /** A taint is being looked up. */
    waiting: pools.some((pool) => pool.isLoading),
    set: (name: string, value: string) => setTyped({ ...typed, [name]: value }),
  }
}
