import { expect, test } from 'vitest'
import type { DraftRow, Edit, Rule } from '../api/types'
import { change, nextTerm, remove, removeAll, revert } from './draft'

const section = 'node_affinity'
const edit = (verb: Edit['verb'], rule: Rule): Edit => ({ verb, section, rule })
const row = (state: DraftRow['state'], rule: Rule, edits: number[] = [], was?: Rule): DraftRow => ({
  section,
  template: '',
  state,
  rule,
  edits,
  was,
})

const stored = { id: 's-0', key: 'stored', term: 0 }
const kept = row('kept', stored)

test('changing a stored row twice leaves one update, by id and with no term', () => {
  const first = change([], [kept], kept, { ...stored, key: 'a' }).edits
  const changed = row('changed', { ...stored, key: 'a' }, [0], stored)
  expect(change(first, [changed], changed, { ...stored, key: 'b' })).toEqual({
    index: 0,
    edits: [edit('update', { id: 's-0', key: 'b' })],
  })
  expect(remove(first, [changed], changed)).toEqual([edit('delete', stored)])
  expect(revert(first, [changed], changed)).toEqual([])
})

test('changing a new row rewrites its add, which stays in every term', () => {
  const rows = [0, 1].map((term) => row('added', { key: 'a', term }, [0]))
  const [first = kept] = rows
  expect(change([edit('add', { key: 'a' })], rows, first, { key: 'b', term: 0 }).edits).toEqual([edit('add', { key: 'b' })])
})

test('later new terms move up when one goes, or turns into a preference', () => {
  const edits = [edit('add', { key: 'a', term: 1 }), edit('add', { key: 'b', term: 2 })]
  const [a, b] = [row('added', { key: 'a', term: 1 }, [0]), row('added', { key: 'b', term: 2 }, [1])]
  const movedUp = edit('add', { key: 'b', term: 1 })
  expect(remove(edits, [kept, a, b], a)).toEqual([movedUp])
  expect(removeAll(edits, [kept, a, b], [a])).toEqual([movedUp])
  expect(change(edits, [kept, a, b], a, { key: 'a', weight: 5 }).edits).toEqual([edit('add', { key: 'a', weight: 5 }), movedUp])
})

test('a stored term keeps its number when it is emptied', () => {
  const [gone, added] = [row('removed', stored, [0]), row('added', { key: 'a', term: 0 }, [1])]
  const edits = [edit('delete', stored), edit('add', { key: 'a', term: 0 }), edit('add', { key: 'b', term: 1 })]
  expect(remove(edits, [gone, added], added)).toEqual([edits[0], edits[2]])
  expect(nextTerm([row('changed', { ...stored, weight: 5 }, [0], { ...stored, term: 2 })])).toBe(3)
})

test('removing one term leaves a new row in the others', () => {
  const everywhere = edit('add', { key: 'a' })
  const [here, there] = [row('added', { key: 'a', term: 0 }, [0]), row('added', { key: 'a', term: 1 }, [0])]
  expect(removeAll([everywhere], [kept, here, there], [kept, here])).toEqual([
    everywhere,
    edit('delete', stored),
    edit('delete', here.rule),
  ])
})
