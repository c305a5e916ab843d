import { Button, Group } from '@mantine/core'
import { useQueries, useQuery } from '@tanstack/react-query'
import { GitBranch } from 'lucide-react'
import { Link } from 'react-router'
import { clustersQuery } from '../api/reads'
import type { Manager, Target } from '../api/types'
import { Notice } from '../common/Notice'
import { Tag } from '../common/Tag'
import { membersQuery } from '../karmada/queries'
import { objectLink } from '../shell/links'
import { t } from './text'

const verdictTones = { yes: 'danger', no: 'good', unknown: 'neutral' } as const

/** Among Berth's clusters, the Karmada control plane that has this one as a member. */
function useControlPlane(cluster: string, wanted: boolean) {
  const planes = (useQuery(clustersQuery).data ?? []).filter(({ karmada }) => wanted && karmada)
  const members = useQueries({ queries: planes.map(({ name }) => membersQuery(name)) })
  return planes.find((_, i) => members[i]?.data?.some(({ contexts }) => contexts.includes(cluster)))?.name
}

/** What else writes the object, what it will do to an edit, and what to edit instead. */
export function ManagerNotice({ manager, target }: { manager: Manager; target: Target }) {
  const { owner, template, tool, name, reverts, blocksApply } = manager
  const plane = useControlPlane(target.cluster, !!template)
  const open = (instead: Partial<Target>, label: string) => (
    <Button component={Link} to={objectLink({ ...target, ...instead })} size="compact-xs" variant="default" ml="auto">
      {label}
    </Button>
  )
  return (
    <Notice tone="info" icon={GitBranch} title={t.managedBy(`${owner?.kind ?? tool} ${name}`.trim())}>
      {manager.msg}
      <Group gap={6} mt={6}>
        <Tag tone={verdictTones[reverts]}>{t.verdict(t.reverts, reverts)}</Tag>
        <Tag tone={verdictTones[blocksApply]}>{t.verdict(t.blocksApply, blocksApply)}</Tag>
        {owner && open(owner, t.openOwner(owner.kind))}
        {plane && open({ ...template, cluster: plane }, t.openTemplate(plane))}
      </Group>
    </Notice>
  )
}
