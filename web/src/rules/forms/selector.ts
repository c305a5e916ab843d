import type { LabelSelector, Schemas } from '../../api/types'

type Requirement = Schemas['LabelRequirement']

/** One line of a label selector's form. Is stands for an entry of matchLabels. */
export interface Condition {
  key: string
  operator: NonNullable<Requirement['operator']> | 'Is'
  values?: string[]
}

export const takesValues = (operator?: string) => operator !== 'Exists' && operator !== 'DoesNotExist'

export function conditionsOf({ matchLabels = {}, matchExpressions = [] }: LabelSelector = {}): Condition[] {
  return [
    ...Object.entries(matchLabels).map(([key, value]): Condition => ({ key, operator: 'Is', values: [value] })),
    ...matchExpressions.map(({ key = '', operator = 'In', values }) => ({ key, operator, values })),
  ]
}

export function selectorOf(conditions: Condition[]): LabelSelector {
  const labels = new Map<string, string>()
  const expressions: Requirement[] = []
  for (const { key, operator, values } of conditions) {
    if (operator !== 'Is') expressions.push({ key, operator, values: takesValues(operator) ? values : undefined })
    // A map holds a key once, and neither condition may be lost.
    else if (labels.has(key)) expressions.push({ key, operator: 'In', values: [values?.[0] ?? ''] })
    else labels.set(key, values?.[0] ?? '')
  }
  return {
    ...(labels.size > 0 && { matchLabels: Object.fromEntries(labels) }),
    ...(expressions.length > 0 && { matchExpressions: expressions }),
  }
}
