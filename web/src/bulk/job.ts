// The bulk job of this tab. It lives outside React, since it runs only while its request is open,
// and looking at another page must not cancel it.
import { useSyncExternalStore } from 'react'
import { api, asStream, eventsOf } from '../api/client'
import { Refusal } from '../api/refusal'
import type { Edit, Schemas } from '../api/types'
import { store, stored } from '../common/useStored'

export type Row = Schemas['BulkRow']

/** All that is needed to resume or undo a job. It outlasts a reload. */
export interface Order {
  action: 'apply' | 'undo'
  batch: string
  targets: Row[]
  edits: Edit[]
  wave: number
  waveTimeout: string
  confirm: boolean
}

export interface Job {
  order: Order
  state: 'running' | 'done' | 'stopped'
  rows: Row[]
  settled: number
  wave?: [number, number]
  msg?: string
  refusal?: Refusal
}

/** The data of a progress event, which Swagger 2.0 has no way to describe. */
interface Progress {
  wave: number
  waves: number
  settled: number
  updates: { index: number; row: Row }[]
}

const key = 'bulk.job'
const listeners = new Set<() => void>()
let job = stored(key) as Job | null
let stop = new AbortController()

function set(next: Job | null) {
  job = next
  listeners.forEach((listener) => listener())
}

const update = (changes: Partial<Job>) => set(job && { ...job, ...changes })

function send({ action, confirm, edits, ...batch }: Order) {
  const options = { ...asStream, params: { query: { confirm } }, signal: stop.signal }
  if (action === 'undo') return api.POST('/k8s/bulk/undo', { ...options, body: batch })
  return api.POST('/k8s/bulk/apply', { ...options, body: { ...batch, edits } })
}

function take(event: string | undefined, data: unknown) {
  if (event === 'done') {
    const { rows, stopped, msg } = data as Schemas['BulkReport']
    update(stopped ? { rows, msg } : { rows, msg, state: 'done', settled: rows.length })
  } else if (event === 'progress') {
    const { wave, waves, settled, updates } = data as Progress
    const rows = [...(job?.rows ?? [])]
    for (const { index, row } of updates) rows[index] = row
    update({ rows, settled, wave: [wave, waves] })
  }
}

/** The rows of a large job would not fit in the tab's storage; the cluster knows them again on resuming. */
const remember = ({ order, state, settled }: Job) =>
  store(key, { order, settled, rows: [], state: state === 'done' ? state : 'stopped' })

const warnOfLeaving = (event: Event) => event.preventDefault()

export async function runJob(order: Order) {
  const started: Job = {
    order,
    state: 'running',
    settled: 0,
    rows: order.targets.map((row) => ({ ...row, outcome: 'notStarted' })),
  }
  stop = new AbortController()
  remember(started)
  set(started)
  addEventListener('beforeunload', warnOfLeaving)
  try {
    for await (const { event, data } of eventsOf(send(order))) take(event, data)
  } catch (error) {
    if (!stop.signal.aborted) update({ refusal: error instanceof Refusal ? error : new Refusal() })
  }
  removeEventListener('beforeunload', warnOfLeaving)
  if (job?.state === 'running') update({ state: 'stopped' })
  if (job) remember(job)
}

export const cancelJob = () => stop.abort()

export function forgetJob() {
  store(key, null)
  set(null)
}

function subscribe(listener: () => void) {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

export const useJob = () => useSyncExternalStore(subscribe, () => job)
