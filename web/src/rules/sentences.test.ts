import { describe, expect, test } from 'vitest'
import type { Edit, Rule } from '../api/types'
import { conditionsOf, selectorOf } from './forms/selector'
import { plain } from './phrase'
import { editWords, sentence } from './sentences'

const drain = { key: 'drain', operator: 'Exists', effect: 'NoExecute' }
const zone = 'topology.kubernetes.io/zone'

test.each<[string, Rule, string]>([
  ['tolerations', { operator: 'Exists' }, 'Tolerates every taint'],
  ['tolerations', { operator: 'Exists', effect: 'NoSchedule' }, 'Tolerates every NoSchedule taint'],
  ['tolerations', { key: 'pool', value: 'blue' }, 'Tolerates the taint pool=blue (any effect)'],
  ['tolerations', drain, 'Tolerates the taint drain:NoExecute (any value; stays for ever)'],
  ['tolerations', { ...drain, tolerationSeconds: 0 }, 'Tolerates the taint drain:NoExecute (any value; evicted at once)'],
  ['node_selector', { key: 'role', value: '' }, 'Must run on nodes where role is set and empty'],
  ['node_selector', { key: 'role' }, 'Must run on nodes where role is set and empty'],
  ['tolerations', { key: 'spot', effect: 'NoSchedule' }, 'Tolerates the taint spot:NoSchedule (only with no value)'],
  ['tolerations', { key: 'spot', operator: 'Equal', value: '' }, 'Tolerates the taint spot (only with no value; any effect)'],
  ['tolerations', { key: 'sla', operator: 'Gt', value: '9' }, 'Tolerates the taint sla (any value above 9; any effect)'],
  [
    'node_affinity',
    { key: 'rack', operator: 'In', values: ['a', 'b'], weight: 5 },
    'Prefers nodes where rack is a or b (weight 5)',
  ],
  [
    'node_affinity',
    { key: 'metadata.name', field: true, operator: 'NotIn', values: ['n7'] },
    'Must run on nodes where the name is not n7',
  ],
  ['pod_affinity', { topologyKey: zone }, 'A rule by zone that selects no pods'],
  ['topology_spread', { topologyKey: zone, maxSkew: 1 }, 'A rule by zone that selects no pods'],
  [
    'pod_anti_affinity',
    { topologyKey: 'rack', labelSelector: {}, namespaceSelector: {} },
    'Must not share a rack with any pod (in every namespace)',
  ],
  [
    'topology_spread',
    { topologyKey: zone, self: true, maxSkew: 1, whenUnsatisfiable: 'ScheduleAnyway' },
    'Tries to spread its own pods by zone, at most 1 apart',
  ],
  ['rollout', { key: 'maxUnavailable', value: 0 }, 'Pods that may be down: 0'],
  ['pod_settings', { key: 'constructor', value: 'x' }, 'constructor: x'],
])('%s %j reads "%s"', (section, rule, want) => {
  expect(plain(sentence(section, rule))).toBe(want)
})

test.each<[string, Rule, string, Partial<Edit>?]>([
  ['topology_spread', { topologyKey: zone, whenUnsatisfiable: 'DoNotSchedule' }, 'Must spread pods by zone'],
  ['topology_spread', { topologyKey: zone }, 'Spreads pods by zone'],
  ['pod_anti_affinity', { topologyKey: zone }, 'Must not share a zone with pods'],
  ['node_selector', { key: 'disk' }, 'The node selector for disk, whatever its value'],
  ['node_selector', { key: 'disk', value: 'ssd' }, 'Must run on nodes where disk is ssd'],
  ['tolerations', { key: 'spot', effect: 'NoExecute' }, 'Tolerates the taint spot:NoExecute (any value)'],
  ['tolerations', { id: 'a1' }, 'A rule under Tolerations'],
  ['tolerations', {}, 'Every rule under Tolerations', { all: true }],
  ['node_affinity', { key: 'pool' }, 'Must run on nodes where pool meets a condition'],
  ['node_affinity', { term: 0 }, 'A term under Node affinity'],
  ['node_affinity', {}, 'A term under Node affinity', { termId: 't1' }],
  ['node_settings', { key: 'unschedulable' }, 'Cordoned: takes no new pods'],
  ['cluster_weights', { cluster: 'amber' }, 'The weight of amber'],
])('removing %s %j reads "%s"', (section, rule, want, more) => {
  expect(plain(editWords({ verb: 'delete', section, rule, ...more }))).toBe(want)
})

describe('a selector in a form', () => {
  test('comes back as it went in', () => {
    const selector = { matchLabels: { app: 'web', blank: '' }, matchExpressions: [{ key: 'tier', operator: 'Exists' as const }] }
    expect(selectorOf(conditionsOf(selector))).toEqual(selector)
  })

  test('keeps both of two equalities on one key', () => {
    expect(selectorOf(['a', 'b'].map((value) => ({ key: 'app', operator: 'Is', values: [value] })))).toEqual({
      matchLabels: { app: 'a' },
      matchExpressions: [{ key: 'app', operator: 'In', values: ['b'] }],
    })
  })
})
