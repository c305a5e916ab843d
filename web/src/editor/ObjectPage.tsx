import { Stack } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { lazy, Suspense } from 'react'
import { useParams } from 'react-router'
import { draftQuery, schedulingQuery, targetKey } from '../api/object'
import { isFailing } from '../api/recovery'
import type { Rebased, Scheduling, SectionName, Target } from '../api/types'
import { Notice } from '../common/Notice'
import { PageHead } from '../common/PageHead'
import { Surface } from '../common/Panel'
import { Awaiting, Loading } from '../common/states'
import { PolicyPanel } from '../karmada/PolicyPanel'
import { PlacementPanel } from '../map/PlacementPanel'
import { CordonPanel } from '../nodes/CordonPanel'
import { NodePanel } from '../nodes/NodePanel'
import { RolloutPanel } from '../rollout/RolloutPanel'
import { sectionNames } from '../rules/sections'
import { homeOf, useCluster } from '../shell/links'
import { EditorContext, useEditorState } from './context'
import { DraftBar } from './DraftBar'
import classes from './editor.module.css'
import { Header } from './Header'
import { Notices } from './Notices'
import { SectionPanel } from './SectionPanel'
import { Standing } from './Standing'
import { t } from './text'

const HistoryPanel = lazy(() => import('../history/HistoryPanel'))

/** The editor, for a workload, a node or a Karmada policy. */
export default function ObjectPage() {
  const { tab, ...path } = useParams()
  const target = { cluster: useCluster(), ...path } as Target
  const read = useQuery(schedulingQuery(target))
  const bare = useQuery(draftQuery(target))
  const awaited = read.data ? bare : read
  return (
    <Stack gap="sm">
      {read.data && bare.data ? (
        <Editor key={targetKey(target)} target={target} scheduling={read.data} bare={bare.data} tab={tab} />
      ) : (
        <>
          {isFailing(awaited) && <PageHead title={target.name} hint={target.kind} />}
          <Surface>
            <Awaiting read={awaited} rows={8} />
          </Surface>
        </>
      )}
    </Stack>
  )
}

const outcomes = { workloads: PlacementPanel, nodes: NodePanel, karmada: PolicyPanel }

interface Props {
  target: Target
  scheduling: Scheduling
  bare: Rebased
  tab?: string
}

function Editor({ target, scheduling, bare, tab: asked }: Props) {
  const editor = useEditorState(target, scheduling, bare)
  const held = sectionNames.filter((name) => name in scheduling.editable)
  const tabs = ['rules', ...(held.includes('rollout') ? (['rollout'] as const) : []), 'history'] as const
  const tab = tabs.find((name) => name === asked) ?? 'rules'
  const home = homeOf(target)
  const Outcome = outcomes[home]
  const stale = !!editor.live.preview && (editor.live.stale || editor.draft.stale)
  const panel = (name: SectionName) =>
    name === 'node_settings' ? <CordonPanel key={name} /> : name !== 'rollout' && <SectionPanel key={name} section={name} />
  return (
    <EditorContext value={editor}>
      <Header tabs={tabs} tab={tab} />
      <div className={classes.columns}>
        <Stack gap="sm">
          <Notices tab={tab} />
          {tab === 'rollout' && <RolloutPanel />}
          <Suspense fallback={<Loading />}>{tab === 'history' && <HistoryPanel />}</Suspense>
          {home === 'workloads' && <Standing />}
          {tab === 'rules' && held.map(panel)}
        </Stack>
        <div className={classes.side} data-stale={stale || undefined}>
          {stale && <Notice tone="warn">{t.staleForecast}</Notice>}
          <Outcome />
        </div>
      </div>
      <DraftBar />
    </EditorContext>
  )
}
