import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { findingsQuery } from '../api/findings'
import { targetIn, targetKey } from '../api/object'
import type { Workload } from '../api/types'

const addressOf = ({ ns, name }: Workload) => `${ns}/${name}`

/** The findings of each of a page's workloads, the worst first. They are null if they could not be read. */
export function useFindings(cluster: string, rows: Workload[]) {
  const { data, isError } = useQuery({
    ...findingsQuery(cluster, { workload: rows.map(addressOf).sort(), perPage: 10_000 }),
    enabled: rows.length > 0, // naming none would ask about all
    placeholderData: keepPreviousData,
  })
  const keyed = data?.rows.map((finding) => ({ finding, key: targetKey(targetIn(cluster, finding)) })) ?? []
  return (key: string) => (isError ? null : keyed.filter((one) => one.key === key).map((one) => one.finding))
}
