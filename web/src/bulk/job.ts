import { api, dataOf } from '../api/client'
import { targetIn } from '../api/object'
import type { Refusal } from '../api/refusal'
import type { Schemas, Target } from '../api/types'
import { isNode } from '../shell/links'

export type Row = Schemas['BulkRow']

export type Action = Schemas['BatchAction']

export const makePlan = (body: Schemas['BulkPlanRequest'], signal?: AbortSignal) =>
  dataOf(api.POST('/k8s/bulk/plan', { body, signal }))

/** Starts a job that goes on in the server. */
export async function startJob(action: Action, body: Schemas['BulkApplyRequest'], deleteStuckPods: boolean) {
  const request = { params: { query: { deleteStuckPods: deleteStuckPods || undefined, detach: true } }, body }
  try {
    await dataOf(action === 'undo' ? api.POST('/k8s/bulk/undo', request) : api.POST('/k8s/bulk/apply', request))
  } catch (refusal) {
    // A plan's batch is recorded only if its job has started, so the record settles a reply that was lost.
    const mayHaveStarted = ['Unreachable', 'Conflict'].includes((refusal as Refusal).reason)
    if (!body.edits || !mayHaveStarted || !(await isRecorded(body.batch))) throw refusal
  }
}

export const readBatch = (batch: string, signal?: AbortSignal) =>
  dataOf(api.GET('/k8s/bulk/batches/{batch}', { params: { path: { batch } }, signal }))

const isRecorded = (batch: string) =>
  readBatch(batch).then(
    () => true,
    () => false,
  )

/** A row as a job takes it: where it is, and the state that the plan saw. */
export const targetOf = (row: Row) => ({ ...targetIn(row.cluster, row), basis: row.basis })

export const addressOf = ({ cluster, kind, ns, name }: Row) => `${cluster} · ${kind} ${ns === '-' ? name : `${ns}/${name}`}`

export const areNodes = (targets: Target[]) => targets.length > 0 && targets.every(isNode)
