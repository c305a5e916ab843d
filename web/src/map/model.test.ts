import { expect, test } from 'vitest'
import { foldGroups } from './model'

test('many groups fold into the largest few, and no node is lost', () => {
  const groups = Array.from({ length: 40 }, (_, i) => ({
    value: `rack-${i}`,
    nodes: Array.from({ length: i + 1 }, (_, n) => `${i}-${n}`),
  }))
  const { shown, folded } = foldGroups(groups)
  expect(shown).toEqual(groups.slice(-11))
  expect([...folded, ...shown]).toEqual(groups)
})
