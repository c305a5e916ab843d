import { Button, Checkbox, Group, NumberInput, Stack, Table, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { SearchX } from 'lucide-react'
import { useState } from 'react'
import { meQuery } from '../api/reads'
import type { Edit, Schemas } from '../api/types'
import { DataTable } from '../common/DataTable'
import { Notice } from '../common/Notice'
import { Panel } from '../common/Panel'
import { ratio } from '../common/quantity'
import { Blank } from '../common/states'
import { Tag } from '../common/Tag'
import { t as common } from '../common/text'
import { t as editor } from '../editor/text'
import { ExportButton } from '../export/ExportButton'
import { number } from '../i18n'
import { t as shell } from '../shell/text'
import { type Row, runJob } from './job'
import { RowsTable, Tally } from './RowsTable'
import { t } from './text'

const targetOf = ({ cluster, group, version, kind, ns, name, basis }: Row) => ({ cluster, group, version, kind, ns, name, basis })

export function PlanPanel({ plan, edits }: { plan: Schemas['BulkPlan']; edits: Edit[] }) {
  const [excluded, setExcluded] = useState(new Set<Row>())
  const toggle = (row: Row) =>
    setExcluded(new Set(excluded.has(row) ? [...excluded].filter((other) => other !== row) : [...excluded, row]))
  const included = plan.rows.filter((row) => row.outcome !== 'unchanged' && !excluded.has(row))
  return (
    <Panel title={t.plan} action={<Tally rows={plan.rows} />}>
      <Stack gap="sm">
        {plan.gaps.map(({ cluster, kind, msg }) => (
          <Notice key={`${cluster}${kind ?? ''}${msg}`} tone="warn" title={[cluster, kind].filter(Boolean).join(' · ')}>
            {msg}
          </Notice>
        ))}
        {plan.pools.length > 0 && <Pools pools={plan.pools} />}
        {plan.count === 0 ? (
          <Blank icon={SearchX} title={t.noTargets} />
        ) : (
          <RowsTable rows={plan.rows} excluded={excluded} onToggle={toggle} />
        )}
        {plan.count > 0 && <Launch batch={plan.batch} rows={included} edits={edits} />}
      </Stack>
    </Panel>
  )
}

function Pools({ pools }: { pools: Schemas['BulkPool'][] }) {
  return (
    <DataTable label={t.room} head={[t.pool, common.cluster, t.placed, t.resources]}>
      {pools.map(({ cluster, pool, nodes, workloads, replicas, placeable, demand, room }, i) => (
        <Table.Tr key={i}>
          <Table.Td>
            {pool}
            <Text size="xs" c="dimmed">{`${common.nodes(nodes)} · ${common.workloads(workloads)}`}</Text>
          </Table.Td>
          <Table.Td>{cluster}</Table.Td>
          <Table.Td>
            <Tag tone={placeable < replicas ? 'danger' : 'good'}>{`${number(placeable)} / ${number(replicas)}`}</Tag>
          </Table.Td>
          <Table.Td>
            <Group gap={4}>
              {Object.entries(demand).map(([resource, amount]) => (
                <Tag key={resource}>{`${resource} ${ratio(resource, amount, room[resource] ?? '0')}`}</Tag>
              ))}
            </Group>
          </Table.Td>
        </Table.Tr>
      ))}
    </DataTable>
  )
}

function Launch({ batch, rows, edits }: { batch: string; rows: Row[]; edits: Edit[] }) {
  const readOnly = useQuery(meQuery).data?.readOnly
  const [wave, setWave] = useState<number | string>(10)
  const [minutes, setMinutes] = useState<number | string>(10)
  const [confirm, setConfirm] = useState(false)
  const changing = rows.filter((row) => row.outcome === 'change')
  const destroys = changing.some((row) => row.needsConfirmation)
  // An emptied box is not 0, which would write everything at once.
  const ready = wave !== '' && minutes !== '' && changing.length > 0 && (confirm || !destroys) && !readOnly
  const apply = () =>
    runJob({
      action: 'apply',
      batch,
      edits,
      confirm,
      targets: changing.map(targetOf),
      wave: Number(wave),
      waveTimeout: `${minutes}m`,
    })
  const whole = { hideControls: true, allowDecimal: false, allowNegative: false, w: 250 }
  return (
    <>
      {readOnly && <Notice tone="neutral">{shell.readOnlyHint}</Notice>}
      {destroys && (
        <Checkbox color="red" label={editor.confirm} checked={confirm} onChange={(event) => setConfirm(event.target.checked)} />
      )}
      <Group align="flex-end" gap="xs">
        <NumberInput {...whole} label={t.wave} description={t.waveHint} value={wave} onChange={setWave} />
        <NumberInput
          {...whole}
          label={t.timeout}
          description={t.timeoutHint}
          min={1}
          value={minutes}
          onChange={setMinutes}
          mr="auto"
        />
        <ExportButton disabled={rows.length === 0} targets={rows.map(targetOf)} edits={edits} />
        <Button color={destroys ? 'red' : undefined} disabled={!ready} onClick={() => void apply()}>
          {t.apply(changing.length)}
        </Button>
      </Group>
    </>
  )
}
