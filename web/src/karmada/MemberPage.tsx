import { Anchor, Grid, Stack, Table } from '@mantine/core'
import { useIsMutating, useQuery } from '@tanstack/react-query'
import { Boxes, Globe, SearchX } from 'lucide-react'
import { Link, useParams } from 'react-router'
import { isFailing } from '../api/recovery'
import type { Schemas } from '../api/types'
import { DataTable } from '../common/DataTable'
import { Literals } from '../common/Literal'
import { PageHead } from '../common/PageHead'
import { Panel, Surface } from '../common/Panel'
import { ReadyTag } from '../common/ReadyTag'
import { Awaiting, Blank } from '../common/states'
import { t as common } from '../common/text'
import { labelText, taintText } from '../rules/conditions'
import { useCluster } from '../shell/links'
import { fullName, membersQuery, policyLink, pollEvery } from './queries'
import { RenamePanel } from './RenamePanel'
import { t } from './text'

type Member = Schemas['Member']

export default function MemberPage() {
  const [cluster, { name = '' }] = [useCluster(), useParams()]
  const acting = useIsMutating() > 0
  const members = useQuery({
    ...membersQuery(cluster),
    refetchInterval: ({ state }) => (acting || state.data?.some((one) => one.renaming) ? 2_000 : pollEvery),
  })
  const member = members.data?.find((one) => one.name === name)
  const renaming = members.data?.find((one) => one.renaming?.from === name || one.renaming?.to === name)?.renaming
  return (
    <Stack>
      <PageHead title={name} hint={t.memberOf(cluster)} />
      {members.data ? (
        <Grid gap="md">
          <Grid.Col span={{ base: 12, md: 6 }}>
            {member ? (
              <Facts cluster={cluster} member={member} stale={isFailing(members)} />
            ) : (
              <Surface>
                <Blank icon={SearchX} title={t.noSuchMember} />
              </Surface>
            )}
          </Grid.Col>
          <Grid.Col span={{ base: 12, md: 6 }}>
            <RenamePanel key={name} cluster={cluster} name={renaming?.from ?? name} exists={!!member} underWay={!!renaming} />
          </Grid.Col>
        </Grid>
      ) : (
        <Awaiting read={members} />
      )}
    </Stack>
  )
}

function Facts({ cluster, member, stale }: { cluster: string; member: Member; stale: boolean }) {
  const list = (names: string[]) => (names.length > 0 ? <Literals names={names} limit={50} /> : common.none)
  const facts = [
    [t.mode, member.mode],
    [t.version, member.version],
    [t.id, member.id],
    [t.sameAs, list([...new Set([...member.sameAs, ...member.contexts])])],
    [t.labels, list(Object.entries(member.labels).map(([key, value]) => labelText(key, value)))],
    [t.taints, list(member.taints.map(taintText))],
  ] as const
  return (
    <Stack>
      <Panel
        title={common.status}
        hint={stale ? undefined : member.msg}
        icon={Globe}
        action={<ReadyTag ready={member.ready} stale={stale} />}
      >
        <Table fz="sm" borderColor="var(--line)">
          <Table.Tbody>
            {facts.map(([label, value]) => (
              <Table.Tr key={label}>
                <Table.Th scope="row" c="dimmed" fw={500} w={{ base: 110, xs: 150 }}>
                  {label}
                </Table.Th>
                <Table.Td>{value}</Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </Panel>
      <Placed cluster={cluster} member={member} />
    </Stack>
  )
}

function Placed({ cluster, member: { placed, placedCount } }: { cluster: string; member: Member }) {
  const unlisted = (placedCount ?? 0) - placed.length
  if (placed.length === 0)
    return <Panel title={t.placed} icon={Boxes} hint={placedCount === 0 ? t.nothingPlaced : common.unknown} />
  return (
    <Panel title={t.placed} icon={Boxes} hint={unlisted > 0 ? common.more(unlisted) : undefined}>
      <DataTable label={t.placed} head={[common.name, t.replicas, t.policy]} columns="few">
        {placed.map((one) => (
          <Table.Tr key={one.group + fullName(one)}>
            <Table.Td data-name>{fullName(one)}</Table.Td>
            <Table.Td data-label={t.replicas}>{one.replicas || '–'}</Table.Td>
            <Table.Td data-label={t.policy}>
              {one.policy && (
                <Anchor component={Link} to={policyLink(cluster, one.policy)} size="sm">
                  {one.policy.name}
                </Anchor>
              )}
            </Table.Td>
          </Table.Tr>
        ))}
      </DataTable>
    </Panel>
  )
}
