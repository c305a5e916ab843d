import { queryOptions } from '@tanstack/react-query'
import { api, dataOf } from '../api/client'
import type { Schemas } from '../api/types'
import { objectLink, pageLink } from '../shell/links'

/** The change stream leaves out members, and policies' placements. */
export const pollEvery = 10_000

export const membersQuery = (cluster: string) =>
  queryOptions({
    queryKey: ['live', cluster, 'members'],
    queryFn: async () =>
      (await dataOf(api.GET('/k8s/cluster/{cluster}/karmada/members', { params: { path: { cluster } } }))).rows,
  })

export const memberLink = (cluster: string, name: string) => pageLink(`karmada/members/${encodeURIComponent(name)}`, cluster)

export const policyLink = (cluster: string, policy: Schemas['KarmadaObject']) =>
  objectLink({ ...policy, cluster, ns: policy.ns || '-' })

export const fullName = ({ kind, ns, name }: Schemas['KarmadaObject']) => `${kind} ${ns && `${ns}/`}${name}`
