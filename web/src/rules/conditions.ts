import type { LabelSelector, Rule } from '../api/types'
import { tr } from '../i18n'
import { joined, literal, type Phrase, phrase } from './phrase'

export const say = tr<Phrase>

/** A rule's value, which is a number in some sections. */
export const valueOf = ({ value }: Rule) => (typeof value === 'string' || typeof value === 'number' ? String(value) : '')

export const all = (names: string[]) => joined(names.map(literal), tr(', ', '、'))

export const anyOf = (names: string[]) => joined(names.map(literal), tr(' or ', ' 或 '))

/** One requirement on a label, or on a node's name. */
export function condition({ key, operator, values = [], field }: Pick<Rule, 'key' | 'operator' | 'values' | 'field'>): Phrase {
  const [k, v] = [field && key === 'metadata.name' ? [tr('the name', '名称')] : literal(key), anyOf(values)]
  switch (operator) {
    case 'In':
      return say(phrase`${k} is ${v}`, phrase`${k} 为 ${v}`)
    case 'NotIn':
      return say(phrase`${k} is not ${v}`, phrase`${k} 不为 ${v}`)
    case 'Exists':
      return say(phrase`${k} is set`, phrase`${k} 存在`)
    case 'DoesNotExist':
      return say(phrase`${k} is not set`, phrase`${k} 不存在`)
    case 'Gt':
      return say(phrase`${k} is above ${v}`, phrase`${k} 大于 ${v}`)
    case 'Lt':
      return say(phrase`${k} is below ${v}`, phrase`${k} 小于 ${v}`)
    case undefined:
      return say(phrase`${k} meets a condition`, phrase`${k} 满足某个条件`)
    default:
      return phrase`${k} ${operator} ${v}`
  }
}

function conditions({ matchLabels = {}, matchExpressions = [] }: LabelSelector) {
  const equalities = Object.entries(matchLabels).map(([key, value]) => literal(`${key}=${value}`))
  return joined([...equalities, ...matchExpressions.map(condition)], tr(' and ', ' 且 '))
}

/** The pods that a rule is about. An empty selector matches all. */
export function pods({ self, labelSelector }: Rule): Phrase {
  if (self) return [tr('its own pods', '自身的 Pod')]
  if (!labelSelector) return [tr('pods', ' Pod')]
  const where = conditions(labelSelector)
  return where.length > 0 ? say(phrase`pods where ${where}`, phrase`满足 ${where} 的 Pod`) : [tr('any pod', '任意 Pod')]
}

/** What narrows or widens those pods. */
export function podScope({ namespaces, namespaceSelector, matchLabelKeys, mismatchLabelKeys }: Rule): Phrase[] {
  const where = namespaceSelector && conditions(namespaceSelector)
  const notes = [
    namespaces?.length && say(phrase`in ${all(namespaces)}`, phrase`命名空间 ${all(namespaces)}`),
    where?.length === 0 && [tr('in every namespace', '所有命名空间')],
    where?.length && say(phrase`in namespaces where ${where}`, phrase`满足 ${where} 的命名空间`),
    matchLabelKeys?.length && say(phrase`with the same ${all(matchLabelKeys)}`, phrase`${all(matchLabelKeys)} 相同`),
    mismatchLabelKeys?.length && say(phrase`with another ${all(mismatchLabelKeys)}`, phrase`${all(mismatchLabelKeys)} 不同`),
  ]
  return notes.filter((note) => Array.isArray(note))
}

export const hostnameKey = 'kubernetes.io/hostname'
export const zoneKey = 'topology.kubernetes.io/zone'

const domains: Partial<Record<string, string>> = {
  [hostnameKey]: tr('node', '节点'),
  [zoneKey]: tr('zone', '可用区'),
  'topology.kubernetes.io/region': tr('region', '地域'),
}

/** What the nodes that share a value of a topology key make up. */
export function domain(key = ''): Phrase {
  return Object.hasOwn(domains, key) ? [domains[key] ?? ''] : say(literal(key), phrase` ${literal(key)} 域`)
}

export const labelText = (key = '', value = '') => (value ? `${key}=${value}` : key)

export const taintText = (taint: Rule) => labelText(taint.key, valueOf(taint)) + (taint.effect ? `:${taint.effect}` : '')
