import { expect, test } from 'vitest'
import { amountOf, withSetting } from './amounts'

test.each([
  ['25', false, 25],
  ['0', false, 0],
  ['25', true, '25%'],
  [' 25 % ', false, '25%'],
  ['25％', false, '25%'],
  ['2.5', true, '2.5%'],
  ['', false, ''],
])('%j with percent %s is sent as %j', (typed, percent, want) => {
  expect(amountOf(typed, percent)).toBe(want)
})

test('a setting has one edit, and none once it is back to what is stored', () => {
  const stored = [{ key: 'maxSurge', value: 1 }]
  const twice = withSetting(withSetting([], stored, { key: 'maxSurge', value: 2 }), stored, { key: 'maxSurge', value: '1%' })
  expect(twice).toEqual([{ verb: 'add', section: 'rollout', rule: { key: 'maxSurge', value: '1%' } }])
  expect(withSetting(twice, stored, { key: 'maxSurge', value: 1 })).toEqual([])
})
