import { Stack, Title } from '@mantine/core'
import { EyeOff, Map as MapIcon, ServerOff } from 'lucide-react'
import type { Preview } from '../api/object'
import type { Schemas } from '../api/types'
import { Literals } from '../common/Literal'
import { Notice } from '../common/Notice'
import { Panel } from '../common/Panel'
import { Awaiting, Blank } from '../common/states'
import { useEditor } from '../editor/context'
import { blocking } from '../editor/useStanding'
import { Fixes } from '../forecast/Fixes'
import { Impact, otherWarnings } from '../forecast/Impact'
import { offersOf } from '../forecast/offers'
import { RolloutForecast } from '../forecast/RolloutForecast'
import { Summary } from '../forecast/Summary'
import { Warnings } from '../forecast/Warnings'
import { Figures } from './Figures'
import { GroupBySelect, useNodeGroups } from './grouping'
import { Notes } from './Notes'
import { PlacementMap } from './PlacementMap'
import { Rejections } from './Rejections'
import { t } from './text'

export function PlacementPanel() {
  const { preview, read } = useEditor().live
  const grouping = !!preview?.after?.total && !preview.nodesHidden && <GroupBySelect />
  return (
    <Panel title={t.title} hint={preview?.edits.length ? t.withDraft : t.asStored} icon={MapIcon} action={grouping}>
      {preview ? <Placement preview={preview} /> : <Awaiting read={read} rows={6} />}
    </Panel>
  )
}

function Placement({ preview }: { preview: Preview }) {
  const { standing } = useEditor()
  const { after, warnings } = preview
  // What Why pending says is not said again.
  const explained = standing.explains ? standing.preview : undefined
  const said = explained?.warnings.filter(({ code }) => blocking.includes(code)).map(({ msg }) => msg)
  const { fixes, remedies } = offersOf(preview, explained)
  const unknown = warnings.find(({ code }) => code === 'PlacementUnknown')
  const others = otherWarnings(preview).filter(
    (warning) => warning !== unknown && warning.code !== 'ManagedElsewhere' && !said?.includes(warning.msg),
  )
  return (
    <Stack gap="sm">
      {preview.summary !== explained?.summary && <Summary preview={preview} />}
      <Impact harm={preview} />
      <Fixes fixes={fixes} />
      <Figures preview={preview} />
      {!after && unknown && <Blank icon={EyeOff} title={t.unknown} hint={unknown.msg} />}
      {after?.total === 0 && <Blank icon={ServerOff} title={t.noNodes} />}
      {!!after?.total && !preview.nodesHidden && <GroupedMap preview={preview} />}
      {preview.nodesHidden && (
        <Notice tone="neutral" icon={EyeOff}>
          {t.nodesHidden}
        </Notice>
      )}
      <RolloutForecast preview={preview} />
      <Warnings warnings={others} remedies={remedies} />
      {after && <Details after={after} />}
    </Stack>
  )
}

function GroupedMap({ preview }: { preview: Preview }) {
  const read = useNodeGroups(preview.after?.total)
  return read.data ? <PlacementMap preview={preview} groups={read.data.groups} /> : <Awaiting read={read} rows={4} />
}

function Details({ after }: { after: Schemas['Placement'] }) {
  return (
    <>
      {after.poolCount > 0 && (
        <Stack gap={4}>
          <Title order={3}>{t.pools}</Title>
          {after.pools.length > 0 ? <Literals names={after.pools} total={after.poolCount} /> : t.unnamedPools(after.poolCount)}
        </Stack>
      )}
      {after.rejected.length > 0 && (
        <Stack gap={6}>
          <Title order={3}>{t.whyRejected}</Title>
          <Rejections rejected={after.rejected} />
        </Stack>
      )}
      <Notes title={t.unchecked} notes={after.unchecked} />
    </>
  )
}
