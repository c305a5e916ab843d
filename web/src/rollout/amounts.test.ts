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

test('a keystroke takes the place of the last, unless the server has accepted that', () => {
  const values = (accepted: number) =>
    withSetting(withSetting([], 0, { key: 'maxSurge', value: '' }), accepted, { key: 'maxSurge', value: 1 }).map(
      ({ rule }) => rule.value,
    )
  expect([values(0), values(1)]).toEqual([[1], ['', 1]])
})
