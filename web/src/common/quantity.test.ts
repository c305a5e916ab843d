import { expect, test } from 'vitest'
import { ratio } from './quantity'

test.each([
  ['cpu', '7900m', '8', '7.9 / 8'],
  ['cpu', '20m', '1k', '0.02 / 1,000'],
  ['memory', '32640Mi', '32Gi', '31.9 / 32 GiB'],
  ['memory', '0', '1073741824', '0 / 1 GiB'],
  ['example.com/widget', '2Ei', '3Ei', '2Ei / 3Ei'],
])('%s: %s of %s is %s', (resource, part, whole, want) => {
  expect(ratio(resource, part, whole)).toBe(want)
})
