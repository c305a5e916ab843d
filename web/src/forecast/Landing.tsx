import { Group, Text } from '@mantine/core'
import type { Schemas } from '../api/types'
import { Literals } from '../common/Literal'
import { number } from '../i18n'
import { t } from './text'

interface Props {
  landing: Schemas['Occupancy'][]
  /** The number of nodes, of which landing may hold the first few. */
  total?: number
  label?: string
  limit?: number
}

/** The nodes that new pods are likely to land on. */
export function Landing({ landing, total = landing.length, label = t.landing, limit }: Props) {
  if (landing.length === 0) return null
  return (
    <Group gap="2px 6px">
      <Text size="xs" c="dimmed">
        {label}
      </Text>
      <Literals names={landing.map(({ node, pods }) => `${node} × ${number(pods)}`)} total={total} limit={limit} />
    </Group>
  )
}
