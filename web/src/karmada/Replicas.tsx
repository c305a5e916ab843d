import { Group, Stack, Table, Text, Title } from '@mantine/core'
import type { Schemas } from '../api/types'
import { DataTable } from '../common/DataTable'
import { Tag } from '../common/Tag'
import { t as common } from '../common/text'
import { number } from '../i18n'
import { fullName } from './queries'
import { t } from './text'

const mostShown = 50

function share({ member, before, after, tied }: Schemas['Share']) {
  if (after === before && !tied) return <Tag key={member}>{`${member} ${number(before)}`}</Tag>
  const then = typeof after !== 'number' ? t.unknownShare : tied ? t.either(after, after + 1) : number(after)
  return <Tag key={member} tone="info">{`${member} ${number(before)} → ${then}`}</Tag>
}

/** Each template's replicas on each member, before and after. */
export function Replicas({ impact: { replicas, replicasCount, suspended } }: { impact: Schemas['PolicyImpact'] }) {
  if (replicasCount === 0) return null
  const shown = replicas.slice(0, mostShown)
  const title = suspended ? t.sharesOnceResumed : t.shares
  return (
    <Stack gap={4}>
      <Title order={3}>{title}</Title>
      <DataTable label={title} head={[t.template, t.replicas]} columns="few">
        {shown.map((template) => (
          <Table.Tr key={template.group + fullName(template)}>
            <Table.Td>{fullName(template)}</Table.Td>
            <Table.Td>
              <Group gap={4}>{template.members.map(share)}</Group>
            </Table.Td>
          </Table.Tr>
        ))}
      </DataTable>
      {replicasCount > shown.length && (
        <Text size="xs" c="dimmed">
          {common.more(replicasCount - shown.length)}
        </Text>
      )}
    </Stack>
  )
}
