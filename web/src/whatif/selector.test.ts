import { expect, test } from 'vitest'
import { splitLast, toggleGroup } from './selector'

test.each([
  ['', 'a', 'zone=a'],
  ['zone=a', 'b', 'zone in (a,b)'],
  [' zone == a ', 'a', ''],
  ['zone in (a, b)', 'a', 'zone=b'],
  ['zone=a', '', 'zone in (a,)'],
  ['zone=', '', ''],
  ['zones=a', 'a', 'zone=a'],
  ['zone!=a', 'a', 'zone=a'],
  ['zone notin (a)', 'b', 'zone=b'],
  ['zone=a,pool=spot', 'b', 'zone=b'],
  ['zone in (a),pool in (spot)', 'b', 'zone=b'],
])('%j with a click on the zone %j is %j', (selector, value, want) => {
  expect(toggleGroup(selector, 'zone', { value })).toBe(want)
})

test('the nodes without the label are a group too', () => {
  const group = { value: '', unlabelled: true }
  expect(toggleGroup('zone=', 'zone', group)).toBe('!zone')
  expect(toggleGroup('!zone', 'zone', group)).toBe('')
})

test.each([
  ['po', '', 'po'],
  ['zone=a, po', 'zone=a,', 'po'],
  ['zone in (a,b),po', 'zone in (a,b),', 'po'],
  ['pool=spot,zone in (a,', 'pool=spot,', 'zone in (a,'],
])('in %j, %j is finished and %j is being typed', (selector, finished, last) => {
  expect(splitLast(selector)).toEqual({ finished, last })
})
