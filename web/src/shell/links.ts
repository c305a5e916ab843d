// A cluster's name travels in the query: in a path, proxies and routers would decode its slashes.
import { useSearchParams } from 'react-router'
import type { Target } from '../api/types'

export const useCluster = () => useSearchParams()[0].get('cluster') ?? ''

export function pageLink(page: string, cluster: string, query: Record<string, string> = {}) {
  const given = Object.entries(query).filter(([, value]) => value)
  return `/${page}?${new URLSearchParams([['cluster', cluster], ...given]).toString()}`
}

export function objectLink({ cluster, group, version, kind, ns, name }: Target, tab = 'rules', query?: Record<string, string>) {
  return pageLink(['object', group, version, kind, ns, name, tab].map(encodeURIComponent).join('/'), cluster, query)
}

export const batchLink = (cluster: string, batch: string) => pageLink(`changes/${encodeURIComponent(batch)}`, cluster)

export const nodeTarget = (cluster: string, name: string): Target => ({
  cluster,
  group: 'core',
  version: 'v1',
  kind: 'Node',
  ns: '-',
  name,
})

export const nodeLink = (cluster: string, name: string) => objectLink(nodeTarget(cluster, name))

export const drainLink = (cluster: string, nodes: string[]) =>
  pageLink('whatif', cluster, { action: 'drain', nodes: nodes.join() })

export const isPolicy = (target: { group: string }) => target.group === 'policy.karmada.io'

export const isNode = (target: Target) => target.group === 'core' && /^nodes?$/i.test(target.kind)

/** The page that lists an object. */
export function homeOf(target: Target) {
  if (isNode(target)) return 'nodes'
  return isPolicy(target) ? 'karmada' : 'workloads'
}
