import { queryOptions } from '@tanstack/react-query'
import { api, dataOf } from './client'
import { queryClient } from './queryClient'
import type { Refusal } from './refusal'
import type { Draft, Edit, Result, Target } from './types'

const at = <Action extends string>(action: Action) =>
  `/k8s/cluster/{cluster}/{kind}/group/{group}/version/{version}/${action}/ns/{ns}/name/{name}` as const

export const targetKey = (t: Target) => JSON.stringify([t.cluster, t.group, t.kind.toLowerCase(), t.ns, t.name])

/** Where a row of a cluster's list is, with none of its other fields. */
export function targetIn(cluster: string, { group, version, kind, ns, name }: Omit<Target, 'cluster'>): Target {
  return { cluster, group, version, kind, ns, name }
}

const objectKey = (target: Target) => ['live', target.cluster, 'object', target]

/** The last version that this tab wrote, by object, so that no replica answers with an older one. */
const written = new Map<string, string>()

const reading = (target: Target) => ({ path: target, query: { after: written.get(targetKey(target)) } })

/** The change stream leaves out nodes, policies and unlisted kinds. */
const rereadEvery = 10_000

export const schedulingQuery = (target: Target) =>
  queryOptions({
    queryKey: [...objectKey(target), 'scheduling'],
    queryFn: () => dataOf(api.GET(at('get_scheduling'), { params: reading(target) })),
    refetchInterval: rereadEvery,
  })

const draftsKey = (target: Target) => [...objectKey(target), 'draft']

/** A draft rebased on the object as it is now, with the rows to show. */
export const draftQuery = (target: Target, draft: Draft = {}) =>
  queryOptions({
    queryKey: [...draftsKey(target), draft],
    queryFn: ({ signal }) => dataOf(api.POST(at('draft_scheduling'), { params: reading(target), body: draft, signal })),
    refetchInterval: rereadEvery,
    gcTime: 10_000,
  })

/** Whether a draft's edits were refused for naming rows that have changed since it was rebased. */
export const isOutdated = (refusal: Refusal | null) => refusal?.reason === 'RuleNotFound'

export const historyQuery = (target: Target) =>
  queryOptions({
    queryKey: [...objectKey(target), 'history'],
    queryFn: () => dataOf(api.GET(at('list_history'), { params: reading(target) })),
  })

/** The presets that the object can take. */
export const presetsQuery = (target: Target, template: string) =>
  queryOptions({
    queryKey: [...objectKey(target), 'presets', template],
    queryFn: () => dataOf(api.GET(at('list_presets'), { params: { path: target, query: { template: template || undefined } } })),
  })

export interface Previewed {
  target: Target
  template: string
  /** The state of the object that the caller has in view. */
  basis: string
  edits: Edit[]
  deleteStuckPods?: boolean
}

/** Enough for the map of the largest cluster that Kubernetes supports. */
const everyNode = 10_000

/** A quick preview does no dry run, and is for use while typing. One that finds the object changed has the draft rebased. */
async function preview({ target, template, basis, edits, deleteStuckPods }: Previewed, quick: boolean, signal: AbortSignal) {
  const query = {
    template: template || undefined,
    quick,
    limit: quick ? everyNode : undefined,
    deleteStuckPods: deleteStuckPods || undefined,
  }
  const rebase = () => void queryClient.reread({ queryKey: draftsKey(target) })
  try {
    const answer = await dataOf(api.POST(at('preview_scheduling'), { params: { path: target, query }, body: { edits }, signal }))
    if (answer.basis !== basis) rebase()
    return { ...answer, edits }
  } catch (refusal) {
    if (isOutdated(refusal as Refusal)) rebase()
    throw refusal
  }
}

/** A preview, with the edits that it is of. */
export type Preview = Awaited<ReturnType<typeof preview>>

export const previewQuery = (of: Previewed, quick = true) =>
  queryOptions({
    queryKey: [...objectKey(of.target), 'preview', of.template, of.basis, of.edits, !!of.deleteStuckPods, quick],
    queryFn: ({ signal }) => preview(of, quick, signal),
    gcTime: 10_000,
    structuralSharing: false, // comparing thousands of names costs more than drawing them
  })

export const copyRules = (target: Target, query: { template?: string; sections: string; replace: boolean }) =>
  dataOf(api.GET(at('copy_scheduling'), { params: { path: target, query } }))

export interface WriteOptions {
  basis?: string
  /** Of the impact that was shown and agreed to. */
  impactToken?: string
  deleteStuckPods?: boolean
  dryRun?: boolean
  reason?: string
  /** Becomes the id of the write's history entry. */
  id?: string
}

export const editObject = (target: Target, edits: Edit[], query: WriteOptions) =>
  dataOf(api.POST(at('edit_scheduling'), { params: { path: target, query }, body: { edits } }))

export const undoEdit = (target: Target, id: string, query: WriteOptions) =>
  dataOf(api.POST(at('undo_scheduling'), { params: { path: target, query }, body: { id } }))

/** No cache has come this far, so a read after it goes to the cluster. */
const latest = String(Number.MAX_SAFE_INTEGER)

/** Whether the cluster holds a write with one of these ids. */
export async function wasWritten(target: Target, ids: string[]) {
  const { rows } = await dataOf(api.GET(at('list_history'), { params: { path: target, query: { after: latest } } }))
  return rows.some(({ id }) => ids.includes(id))
}

/** Brings the object's rows up to a write, since the next draft is based on them. */
export function catchUp(target: Target, result?: Result) {
  if (result) written.set(targetKey(target), result.resourceVersion)
  return queryClient.refetchQueries({ queryKey: draftQuery(target).queryKey, exact: true })
}
