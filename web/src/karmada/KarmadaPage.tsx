import { Anchor, Group, Stack, Table, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Globe, Route } from 'lucide-react'
import { useState } from 'react'
import { Link } from 'react-router'
import { api, dataOf } from '../api/client'
import { isFailing } from '../api/recovery'
import { DataTable, pageOf, Pager } from '../common/DataTable'
import { Literals } from '../common/Literal'
import { PageHead } from '../common/PageHead'
import { Panel } from '../common/Panel'
import { ReadyTag } from '../common/ReadyTag'
import { SettledInput } from '../common/SettledInput'
import { Awaiting, Blank } from '../common/states'
import { Tag } from '../common/Tag'
import { t as common } from '../common/text'
import { useUrlState } from '../common/useUrlState'
import { taintText } from '../rules/conditions'
import { useCluster } from '../shell/links'
import { t as workloads } from '../workloads/text'
import { memberLink, membersQuery, policyLink, pollEvery } from './queries'
import { t } from './text'

export default function KarmadaPage() {
  const cluster = useCluster()
  return (
    <Stack>
      <PageHead title={t.title} hint={t.hint} />
      <Panel title={t.members} icon={Globe}>
        <Members cluster={cluster} />
      </Panel>
      <Policies cluster={cluster} />
    </Stack>
  )
}

function Members({ cluster }: { cluster: string }) {
  const members = useQuery({ ...membersQuery(cluster), refetchInterval: pollEvery })
  if (!members.data) return <Awaiting read={members} rows={3} />
  if (members.data.length === 0) return <Blank icon={Globe} title={t.noMembers} />
  return (
    <DataTable label={t.members} head={[common.name, common.status, t.mode, t.version, t.taints, t.placed, t.sameAs]}>
      {members.data.map((member) => (
        <Table.Tr key={member.name}>
          <Table.Td data-name>
            <Anchor component={Link} to={memberLink(cluster, member.renaming?.from ?? member.name)} size="sm" fw={600}>
              {member.name}
            </Anchor>
          </Table.Td>
          <Table.Td>
            <Group gap={4}>
              <ReadyTag ready={member.ready} stale={isFailing(members)} why={member.msg} />
              {member.renaming && (
                <Tag tone="warn">
                  {member.renaming.to === member.name ? t.renamingFrom(member.renaming.from) : t.renamingTo(member.renaming.to)}
                </Tag>
              )}
            </Group>
          </Table.Td>
          <Table.Td>{member.mode}</Table.Td>
          <Table.Td>{member.version}</Table.Td>
          <Table.Td>
            <Literals names={member.taints.map(taintText)} limit={3} />
          </Table.Td>
          <Table.Td data-label={t.placed}>{member.placedCount ?? common.unknown}</Table.Td>
          <Table.Td data-label={t.sameAs}>
            <Literals names={[...new Set([...member.sameAs, ...member.contexts])]} />
          </Table.Td>
        </Table.Tr>
      ))}
    </DataTable>
  )
}

function Policies({ cluster }: { cluster: string }) {
  const [{ ns }, change] = useUrlState(['ns'])
  const [page, setPage] = useState(1)
  const policies = useQuery({
    queryKey: ['live', cluster, 'policies', ns],
    queryFn: () => dataOf(api.GET('/k8s/cluster/{cluster}/karmada/policies', { params: { path: { cluster }, query: { ns } } })),
    refetchInterval: pollEvery,
  })
  const choose = (text: string) => {
    change({ ns: text })
    setPage(1)
  }
  const namespace = (
    <SettledInput size="xs" aria-label={common.namespace} placeholder={workloads.allNamespaces} value={ns} onChange={choose} />
  )
  return (
    <Panel title={t.policies} icon={Route} action={namespace}>
      {!policies.data && <Awaiting read={policies} rows={3} />}
      {policies.data?.count === 0 && <Blank icon={Route} title={t.noPolicies} />}
      {!!policies.data?.count && (
        <>
          <DataTable label={t.policies} head={[common.name, common.namespace, common.kind, t.placesOn]}>
            {pageOf(policies.data.rows, page).map((policy) => (
              <Table.Tr key={`${policy.ns}/${policy.name}`}>
                <Table.Td data-name>
                  <Anchor component={Link} to={policyLink(cluster, policy)} size="sm" fw={600}>
                    {policy.name}
                  </Anchor>
                </Table.Td>
                <Table.Td>{policy.ns}</Table.Td>
                <Table.Td>{policy.kind}</Table.Td>
                <Table.Td data-label={t.placesOn}>
                  {policy.members.length > 0 ? (
                    <Literals names={policy.members} />
                  ) : (
                    <Text size="xs" c="dimmed">
                      {policy.membersUnknown ? t.membersUnknown : t.placesOnNone}
                    </Text>
                  )}
                </Table.Td>
              </Table.Tr>
            ))}
          </DataTable>
          <Pager flush page={page} count={policies.data.count} onChange={setPage} />
        </>
      )}
    </Panel>
  )
}
