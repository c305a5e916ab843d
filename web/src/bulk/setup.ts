import type { Edit, Target } from '../api/types'
import { store } from '../common/useStored'
import { pageLink } from '../shell/links'
import { type Filter, noFilter } from '../workloads/filter'

/** A bulk change that is being prepared. It is kept as one value: edits that outlast their scope would reach more workloads. */
export interface Setup {
  clusters: string[]
  filter: Filter
  /** In place of the clusters and the filter. */
  ticked: Target[]
  /** The keys of the plan's rows that are left out. */
  excluded: string[]
  edits: Edit[]
  everyTemplate: boolean
}

export const setupKey = 'bulk.setup'

export const emptySetup = (cluster: string): Setup => ({
  clusters: [cluster],
  filter: noFilter,
  ticked: [],
  excluded: [],
  edits: [],
  everyTemplate: true,
})

/** Prepares the bulk page, and gives its address. */
export function bulkLink(cluster: string, setup: Partial<Setup>, filter: Partial<Filter> = {}) {
  store(setupKey, { ...emptySetup(cluster), filter: { ...noFilter, ...filter }, ...setup })
  return pageLink('bulk', cluster)
}
