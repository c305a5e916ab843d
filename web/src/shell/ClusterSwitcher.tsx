import { Box, Button, Menu, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Check, ChevronsUpDown, CircleCheck, CircleDashed, CircleX } from 'lucide-react'
import { Link } from 'react-router'
import { clustersQuery } from '../api/reads'
import type { Schemas } from '../api/types'
import { Tag } from '../common/Tag'
import { t as common } from '../common/text'
import { pageLink, useCluster } from './links'
import classes from './shell.module.css'
import { t } from './text'

type Cluster = Schemas['Cluster']

function Health({ cluster, stale }: { cluster?: Cluster; stale: boolean }) {
  if (!cluster || stale) return <CircleDashed size={15} color="var(--quiet)" />
  if (cluster.ready) return <CircleCheck size={15} color="var(--good)" role="img" aria-label={common.ready} />
  return <CircleX size={15} color="var(--danger)" role="img" aria-label={t.down} />
}

function detail({ ready, version, msg, karmada, sameAs }: Cluster) {
  return [ready ? version : msg, karmada && t.karmada, sameAs.length > 0 && t.sameAs(sameAs)].filter(Boolean).join(' · ')
}

export function ClusterSwitcher({ page }: { page: string }) {
  const name = useCluster()
  const { data: clusters = [], isError: stale } = useQuery(clustersQuery)
  const current = clusters.find((cluster) => cluster.name === name)
  return (
    <Menu position="bottom-start" width={380} shadow="md" withinPortal={false} withInitialFocusPlaceholder={false}>
      <Menu.Target>
        <Button
          variant="default"
          className={classes.cluster}
          aria-label={t.switchCluster(name)}
          title={name}
          leftSection={<Health cluster={current} stale={stale} />}
          rightSection={current?.ready === false ? <Tag tone="danger">{t.down}</Tag> : <ChevronsUpDown size={14} />}
        >
          <bdi>{name}</bdi>
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {clusters.map((cluster) => (
          <Menu.Item
            key={cluster.name}
            component={Link}
            to={pageLink(page === 'karmada' && !cluster.karmada ? 'workloads' : page, cluster.name)}
            leftSection={<Health cluster={cluster} stale={stale} />}
            rightSection={cluster === current && <Check size={14} />}
          >
            <Box fw={600}>{cluster.name}</Box>
            <Text size="xs" c="dimmed">
              {detail(cluster)}
            </Text>
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  )
}
