import { Anchor, Checkbox, Group, Table, Text } from '@mantine/core'
import { TriangleAlert } from 'lucide-react'
import { Link } from 'react-router'
import type { Manager, Workload } from '../api/types'
import { Tag } from '../common/Tag'
import { lookOf } from '../rules/sections'
import { objectLink } from '../shell/links'
import { t } from './text'

interface Props {
  cluster: string
  workload: Workload
  ticked: boolean
  onTick: (ticked: boolean) => void
}

export function WorkloadRow({ cluster, workload: w, ticked, onTick }: Props) {
  const link = objectLink({ cluster, ...w })
  return (
    <Table.Tr>
      <Table.Td w={20} pr={0}>
        <Checkbox size="xs" aria-label={t.tick(w.name)} checked={ticked} onChange={(event) => onTick(event.target.checked)} />
      </Table.Td>
      <Table.Td>
        <Anchor component={Link} to={link} size="sm" fw={600}>
          {w.name}
        </Anchor>
      </Table.Td>
      <Table.Td>{w.ns}</Table.Td>
      <Table.Td>
        {w.kind}
        {w.group.includes('.') && (
          <Text size="xs" c="dimmed">
            {w.group}
          </Text>
        )}
      </Table.Td>
      <Table.Td>
        <Group gap={8} wrap="nowrap" style={{ whiteSpace: 'nowrap' }}>
          {typeof w.ready === 'number' ? t.readyOf(w.ready, w.replicas) : '–'}
          {w.pending > 0 && (
            <Link to={link}>
              <Tag tone="warn" icon={TriangleAlert}>
                {t.pending(w.pending)}
              </Tag>
            </Link>
          )}
        </Group>
      </Table.Td>
      <Table.Td maw={480}>
        <Digest rules={w.rules} />
      </Table.Td>
      <Table.Td>
        <ManagerTag manager={w.managedBy} />
      </Table.Td>
    </Table.Tr>
  )
}

export function ManagerTag({ manager }: { manager?: Manager }) {
  return manager && <Tag title={manager.msg}>{manager.owner?.kind ?? manager.tool}</Tag>
}

/** A key's domain, such as topology.kubernetes.io/, says little and takes the room. */
const short = (key: string) => key.replace(/^[^=]*\//, '')

function Digest({ rules }: { rules: Workload['rules'] }) {
  if (rules.length === 0) {
    return (
      <Text size="xs" c="dimmed">
        {t.noRules}
      </Text>
    )
  }
  return (
    <Group gap={4}>
      {rules.map(({ section, keys, count }) => {
        const { icon, title, brief } = lookOf(section)
        return (
          <Tag key={section} icon={icon} title={`${title} (${count}): ${keys.join(', ')}`}>
            <b>{brief}</b>{' '}
            {keys.map((key) => short(section === 'pod_settings' ? key.replace(/^.*=/, '') : key)).join(', ') || '*'}
          </Tag>
        )
      })}
    </Group>
  )
}
