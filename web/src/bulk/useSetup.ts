import { useEffect, useState } from 'react'
import { useSearchParams } from 'react-router'
import { store, stored } from '../common/useStored'
import { useCluster } from '../shell/links'
import { type Filter, filterKeys } from '../workloads/filter'
import { emptySetup, type Setup, setupKey } from './setup'

/** An address that names clusters (with `in`) or a filter begins a change of its own. */
function setupOf(params: URLSearchParams, cluster: string): Setup | undefined {
  if (!['in', ...filterKeys].some((key) => params.has(key))) return undefined
  const filter = Object.fromEntries(filterKeys.map((key) => [key, params.get(key) ?? ''])) as Filter
  return { ...emptySetup(cluster), filter, clusters: params.has('in') ? params.getAll('in').filter(Boolean) : [cluster] }
}

/** The tab's bulk change. Until something is set, it follows the cluster in the bar. */
export function useSetup() {
  const cluster = useCluster()
  const [params, setParams] = useSearchParams()
  const [addressed] = useState(() => setupOf(params, cluster))
  const [begun, setBegun] = useState(() => addressed ?? (stored(setupKey) as Setup | null))
  // The scope leaves the address, or Back would pair an earlier scope with later edits.
  useEffect(() => {
    if (!addressed || params.size === 1) return
    store(setupKey, addressed)
    setParams({ cluster }, { replace: true })
  }, [addressed, cluster, params, setParams])
  const keep = (next: Setup | null) => {
    store(setupKey, next)
    setBegun(next)
  }
  // A box that reports after a pause holds an old render's function, so the latest value is read from the store.
  const change = (changes: (setup: Setup) => Partial<Setup>) => {
    const latest = (stored(setupKey) as Setup | null) ?? emptySetup(cluster)
    keep({ ...latest, ...changes(latest) })
  }
  return { setup: begun ?? emptySetup(cluster), begun: !!begun, change, clear: () => keep(null) }
}

export type ChangeSetup = ReturnType<typeof useSetup>['change']
