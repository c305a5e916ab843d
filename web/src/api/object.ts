import { queryOptions } from '@tanstack/react-query'
import { api, dataOf } from './client'
import { queryClient } from './queryClient'
import type { Edit, Result, Target } from './types'

const at = <Action extends string>(action: Action) =>
  `/k8s/cluster/{cluster}/{kind}/group/{group}/version/{version}/${action}/ns/{ns}/name/{name}` as const

export const targetKey = (t: Target) => JSON.stringify([t.cluster, t.group, t.kind.toLowerCase(), t.ns, t.name])

const objectKey = (target: Target) => ['live', target.cluster, 'object', target]

/** The last version that this tab wrote, by object, so that no replica answers with an older one. */
const written = new Map<string, string>()

const reading = (target: Target) => ({ path: target, query: { after: written.get(targetKey(target)) } })

export const schedulingQuery = (target: Target) =>
  queryOptions({
    queryKey: [...objectKey(target), 'scheduling'],
    queryFn: () => dataOf(api.GET(at('get_scheduling'), { params: reading(target) })),
    refetchInterval: 10_000, // the change stream leaves out nodes, policies and unlisted kinds
  })

export const historyQuery = (target: Target) =>
  queryOptions({
    queryKey: [...objectKey(target), 'history'],
    queryFn: () => dataOf(api.GET(at('list_history'), { params: reading(target) })),
  })

export interface Previewed {
  target: Target
  template: string
  /** The state of the object that the caller has in view. */
  basis: string
  edits: Edit[]
}

/** Enough for the map of the largest cluster that Kubernetes supports. */
const everyNode = 10_000

/** A quick preview does no dry run, and is for use while typing. */
async function preview({ target, template, edits }: Previewed, quick: boolean, signal: AbortSignal) {
  const query = { template: template || undefined, quick, limit: quick ? everyNode : undefined }
  const answer = await dataOf(api.POST(at('preview_scheduling'), { params: { path: target, query }, body: { edits }, signal }))
  return { ...answer, edits }
}

/** A preview, with the edits that it is of. */
export type Preview = Awaited<ReturnType<typeof preview>>

export const previewQuery = (of: Previewed, quick = true) =>
  queryOptions({
    queryKey: [...objectKey(of.target), 'preview', of.template, of.basis, of.edits, quick],
    queryFn: ({ signal }) => preview(of, quick, signal),
    gcTime: 10_000,
    structuralSharing: false, // comparing thousands of names costs more than drawing them
  })

export const copyRules = (target: Target, query: { template?: string; sections: string; replace: boolean }) =>
  dataOf(api.GET(at('copy_scheduling'), { params: { path: target, query } }))

export interface WriteOptions {
  basis?: string
  confirm?: boolean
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

/** Brings every view of the cluster up to a write. */
export function catchUp(target: Target, result?: Result) {
  if (result) written.set(targetKey(target), result.resourceVersion)
  return queryClient.invalidateQueries({ queryKey: ['live', target.cluster] })
}
