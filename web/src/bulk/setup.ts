import type { Edit, Target } from '../api/types'
import { store } from '../common/useStored'
import { pageLink } from '../shell/links'
import type { Filter } from '../workloads/filter'

/** The part of a bulk change that is too large for its URL. */
export interface Setup {
  edits: Edit[]
  /** In place of the filter. */
  ticked: Target[]
}

export const setupKey = 'bulk.setup'

export const emptySetup: Setup = { edits: [], ticked: [] }

/** Prepares the bulk page, and gives its address. */
export function bulkLink(cluster: string, setup: Partial<Setup>, filter: Partial<Filter> = {}) {
  store(setupKey, { ...emptySetup, ...setup })
  return pageLink('bulk', cluster, filter)
}
