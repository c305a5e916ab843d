import { Button, Group, Stack, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { TextCursorInput } from 'lucide-react'
import { Link } from 'react-router'
import { api, dataOf } from '../api/client'
import { queryClient } from '../api/queryClient'
import { meQuery } from '../api/reads'
import { unlessOutage } from '../api/refusal'
import type { Schemas } from '../api/types'
import { useWriteMutation } from '../api/useWriteMutation'
import { Notice, RefusalNotice } from '../common/Notice'
import { Panel } from '../common/Panel'
import { Loading } from '../common/states'
import { Tag } from '../common/Tag'
import { Warnings } from '../forecast/Warnings'
import { dateTime } from '../i18n'
import { memberLink } from './queries'
import { RenamePlan } from './RenamePlan'
import { RenameSteps } from './RenameSteps'
import { t } from './text'

type Rename = Schemas['Rename']
type Action = Schemas['RenameRequest'] | 'rollback'

const route = '/k8s/cluster/{cluster}/karmada/members/{name}/rename'

interface Props {
  cluster: string
  /** The name before the rename. */
  name: string
  exists: boolean
  /** The control plane holds the journal of an unfinished rename of this member. */
  underWay: boolean
}

export function RenamePanel({ cluster, name, exists, underWay }: Props) {
  const path = { cluster, name }
  const post = (body: Schemas['RenameRequest'], query: { dryRun?: true; confirm?: true }) =>
    dataOf(api.POST(route, { params: { path, query }, body }))
  const status = useQuery({
    queryKey: ['live', cluster, 'rename', name],
    queryFn: () => dataOf(api.GET(route, { params: { path } })),
    enabled: underWay || !exists,
    refetchInterval: underWay && 1_000,
  })
  const run = useWriteMutation({
    mutationFn: (action: Action) =>
      action === 'rollback' ? dataOf(api.POST(`${route}/rollback`, { params: { path } })) : post(action, { confirm: true }),
    onSettled: () => queryClient.invalidateQueries({ queryKey: ['live', cluster, 'members'] }),
  })
  const ended = run.data?.state === 'done' || run.data?.state === 'rolledBack' ? run.data : undefined
  const shown = ended ?? (underWay || !exists || run.isPending ? status.data : undefined)
  const writable = useQuery(meQuery).data?.readOnly === false
  if (!writable && !shown && !underWay) return null
  // The journal is gone a moment before the members say that the rename is over.
  const unreadable = underWay && status.error?.reason !== 'NotFound' ? unlessOutage(status.error) : null
  return (
    <Panel
      title={t.rename}
      hint={t.renameHint}
      icon={TextCursorInput}
      action={shown && <Tag tone="info">{t.states[shown.state]}</Tag>}
    >
      <Stack gap="sm">
        <RefusalNotice refusal={run.error ?? unreadable} />
        {shown && <Course cluster={cluster} rename={shown} busy={run.isPending} onAct={writable ? run.mutate : undefined} />}
        {!shown && (run.isPending || underWay) && <Loading rows={4} />}
        {writable && exists && !underWay && !run.isPending && (!shown || shown.state === 'rolledBack') && (
          <RenamePlan dryRun={(request) => post(request, { dryRun: true })} onStart={run.mutate} />
        )}
      </Stack>
    </Panel>
  )
}

function Course({
  cluster,
  rename,
  busy,
  onAct,
}: {
  cluster: string
  rename: Rename
  busy: boolean
  onAct?: (action: Action) => void
}) {
  const { from, to, state, user, started, rollingBack } = rename
  if (state === 'rolledBack') return <Notice tone="good">{t.rolledBack(from)}</Notice>
  const open = (
    <Button component={Link} to={memberLink(cluster, to)} size="xs" variant="default">
      {t.open(to)}
    </Button>
  )
  return (
    <>
      {state === 'done' ? (
        <Notice tone="good" action={open}>
          {t.renamed(from, to)}
        </Notice>
      ) : (
        <Text size="sm">
          {[rollingBack && t.rollingBack, t.start(from, to), user && started && t.startedBy(user, dateTime(started))]
            .filter(Boolean)
            .join(' · ')}
        </Text>
      )}
      {state === 'stopped' && !busy && rename.msg && <Notice tone="warn">{rename.msg}</Notice>}
      <Warnings warnings={rename.warnings} />
      <RenameSteps steps={rename.steps} />
      {state === 'stopped' && !busy && onAct && (
        <Group justify="flex-end" gap="xs">
          {rename.canRollBack && (
            <Button variant="default" onClick={() => onAct('rollback')}>
              {t.rollBack}
            </Button>
          )}
          {!rollingBack && <Button onClick={() => onAct({ to })}>{t.resume}</Button>}
        </Group>
      )}
    </>
  )
}
