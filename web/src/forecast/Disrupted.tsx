import { Stack, Table, Text, Title } from '@mantine/core'
import type { Schemas } from '../api/types'
import { DataTable } from '../common/DataTable'
import { Tag } from '../common/Tag'
import { t as common } from '../common/text'
import { number } from '../i18n'
import { t } from './text'

/** How the workloads fare whose pods a node's change evicts. */
export function Disrupted({ workloads, total }: { workloads: Schemas['Disruption'][]; total: number }) {
  return (
    <Stack gap={4}>
      <Title order={3}>{t.disrupted}</Title>
      <DataTable label={t.disrupted} head={[t.workload, t.now, t.lowest, t.final]} columns="few">
        {workloads.map(({ group, kind, ns, name, ready, lowest, final }) => (
          <Table.Tr key={[group, kind, ns, name].join()}>
            <Table.Td data-name>{`${kind} ${ns}/${name}`}</Table.Td>
            <Table.Td data-label={t.now}>{number(ready)}</Table.Td>
            <Table.Td data-label={t.lowest}>{number(lowest)}</Table.Td>
            <Table.Td data-label={t.final}>
              <Tag tone={final < ready ? 'danger' : 'good'}>{number(final)}</Tag>
            </Table.Td>
          </Table.Tr>
        ))}
      </DataTable>
      {total > workloads.length && (
        <Text size="xs" c="dimmed">
          {common.more(total - workloads.length)}
        </Text>
      )}
    </Stack>
  )
}
