import type { FindingsQuery } from '../api/findings'
import { useUrlState } from '../common/useUrlState'
import { useCluster } from '../shell/links'
import { filterKeys, queryOf } from '../workloads/filter'

/** Which findings the address asks for. */
export function useView() {
  const inBar = useCluster()
  const [view, change] = useUrlState([...filterKeys, 'severity', 'workload', 'all', 'pages'])
  const { severity, workload, all, pages, ...filter } = view
  const query: FindingsQuery = {
    ...queryOf(filter),
    severity: severity || undefined,
    workload: workload ? [workload] : undefined,
  }
  // Each group that was opened, paged or closed is there as CODE.PAGE. A closed one is on page 0.
  const paged = new Map([...pages.matchAll(/([A-Za-z]+)\.(\d+)/g)].map(([, code, page]) => [code, Number(page)]))
  return {
    view,
    filter,
    query,
    /** Undefined for all clusters. */
    cluster: all ? undefined : inBar,
    filtered: Object.values(query).some(Boolean),
    narrow: (changes: Partial<typeof view>) => change({ ...changes, pages: '' }),
    pageOf: (code: string) => paged.get(code),
    setPage: (code: string, page: number) =>
      change({ pages: [...new Map(paged).set(code, page)].map((entry) => entry.join('.')).join('_') }),
  }
}
