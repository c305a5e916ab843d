import { focusManager, QueryObserver } from '@tanstack/react-query'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { RecoveringClient } from './recovery'
import { isOutage, Refusal } from './refusal'

beforeEach(() => void vi.useFakeTimers())

afterEach(() => {
  focusManager.setFocused(undefined)
  vi.useRealTimers()
})

/** A read that has worked once, and has then failed with this status. */
async function failingRead(status: number) {
  const client = new RecoveringClient()
  const queryFn = vi.fn<() => Promise<string>>().mockResolvedValue('old')
  const read = new QueryObserver(client, { queryKey: ['read'], queryFn, retry: false })
  const leave = read.subscribe(() => undefined)
  await vi.advanceTimersByTimeAsync(0)
  queryFn.mockRejectedValue(new Refusal(undefined, status))
  await read.refetch()
  queryFn.mockClear()
  return { client, queryFn, leave, data: () => read.getCurrentResult().data }
}

test.each([
  [undefined, true],
  [408, true],
  [429, true],
  [502, true],
  [403, false],
  [404, false],
  [422, false],
])('the status %s is an outage: %s', (status, want) => {
  expect(isOutage(new Refusal(undefined, status))).toBe(want)
})

test('a read keeps its data through an outage, and is tried ever more seldom until it is answered', async () => {
  const { client, queryFn, data } = await failingRead(503)
  await vi.advanceTimersByTimeAsync(1_000 + 2_000 + 4_000 + 8_000 + 15_000)
  expect([queryFn.mock.calls.length, data(), !!client.outage()]).toEqual([5, 'old', true])
  queryFn.mockResolvedValue('new')
  await vi.advanceTimersByTimeAsync(60_000)
  expect([queryFn.mock.calls.length, data(), !!client.outage()]).toEqual([6, 'new', false])
})

test('a refusal takes the place of the data, and is not tried again', async () => {
  const { client, queryFn, data } = await failingRead(403)
  await vi.advanceTimersByTimeAsync(60_000)
  expect([queryFn.mock.calls.length, data(), !!client.outage()]).toEqual([0, undefined, false])
})

test('a read that the page no longer uses is neither tried nor reported', async () => {
  const { client, queryFn, leave } = await failingRead(503)
  leave()
  await vi.advanceTimersByTimeAsync(60_000)
  expect([queryFn.mock.calls.length, !!client.outage()]).toEqual([0, false])
})

test('a hidden tab waits, and tries as soon as it is shown', async () => {
  const { queryFn } = await failingRead(503)
  focusManager.setFocused(false)
  await vi.advanceTimersByTimeAsync(60_000)
  expect(queryFn).not.toHaveBeenCalled()
  focusManager.setFocused(true)
  expect(queryFn).toHaveBeenCalledOnce()
})
