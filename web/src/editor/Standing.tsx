import { Progress, Stack, Text, Title } from '@mantine/core'
import { CircleCheck, CirclePause, CircleQuestionMark, RefreshCw } from 'lucide-react'
import { useState } from 'react'
import type { Preview } from '../api/object'
import type { Schemas } from '../api/types'
import { Literal } from '../common/Literal'
import { RefusalNotice } from '../common/Notice'
import { Panel } from '../common/Panel'
import { Loading } from '../common/states'
import { useEditor } from './context'
import { Fixes } from './Fixes'
import { t } from './text'
import { usePreview } from './useDraft'
import { Warnings } from './Warnings'

const blocking = ['NoNodeFits', 'NotAllReplicasFit', 'RolloutStalls', 'NeedsScaleUp', 'PodRejected', 'PodMustBeDeleted']

/** Events and pods change without the workload changing, so an unfinished rollout is asked about this often. */
const askEvery = 3_000

/** How the stored rules are faring: the rollout's progress, and why pods are pending. */
export function Standing() {
  const { subject, scheduling } = useEditor()
  const { progress } = scheduling
  const unfinished = progress.reported && !progress.done
  const { preview: latest, refusal } = usePreview(subject, [], unfinished ? askEvery : undefined)
  const preview = latest?.basis === scheduling.basis ? latest : undefined // one of earlier rules explains nothing
  // A rollout that was seen, or begun by a change since the page opened, stays on show when it is done.
  const [openedAt] = useState(scheduling.basis)
  const rolling =
    unfinished && (progress.updated < progress.replicas || progress.current > progress.replicas) && progress.style !== 'never'
  const [watched, setWatched] = useState(false)
  if (rolling && !watched) setWatched(true)
  const blocked = !!preview?.warnings.some(({ code }) => blocking.includes(code)) || !!preview?.observed.length
  const stuck = blocked && (unfinished || (!progress.reported && !!preview?.observed.length))
  const showsProgress = progress.reported && (watched || scheduling.basis !== openedAt)
  return (
    <>
      {showsProgress && <RolloutProgress progress={progress} stalled={stuck} />}
      {(stuck || (progress.missing > 0 && !showsProgress)) && (
        <Panel title={t.whyPending} icon={CircleQuestionMark}>
          {preview ? (
            <Explanation preview={preview} blocked={blocked} />
          ) : refusal ? (
            <RefusalNotice refusal={refusal} />
          ) : (
            <Loading rows={2} />
          )}
        </Panel>
      )}
    </>
  )
}

function RolloutProgress({ progress, stalled }: { progress: Schemas['Progress']; stalled: boolean }) {
  const { done, current, updated, available, replicas, style } = progress
  const [title, icon, color] = done
    ? [t.rolledOut, CircleCheck, 'teal']
    : stalled
      ? [t.stalled, CirclePause, 'orange']
      : [t.rolling, RefreshCw]
  // Pods that are not available are most likely the new ones.
  const arrived = Math.max(0, updated - Math.max(0, current - available))
  const share = done ? 100 : (100 * Math.min(arrived, replicas)) / Math.max(1, replicas)
  return (
    <Panel
      title={title}
      icon={icon}
      hint={[t.counts(updated, available, replicas), !done && t.waits[style]].filter(Boolean).join(' · ')}
    >
      <Progress value={share} color={color} aria-label={t.progress} transitionDuration={300} />
    </Panel>
  )
}

function Explanation({ preview, blocked }: { preview: Preview; blocked: boolean }) {
  const { after, observed, remedies } = preview
  const warnings = preview.warnings.filter(({ code }) => blocking.includes(code) || code === 'PlacementUnknown')
  return (
    <Stack gap="xs">
      <Warnings warnings={warnings} remedies={remedies} />
      {!blocked && after && <Text size="sm">{t.roomEnough}</Text>}
      {blocked && after && <Fixes placement={after} />}
      {observed.length > 0 && <Title order={3}>{t.observed}</Title>}
      {observed.slice(0, 3).map(({ reason, msg }, i) => (
        <Text key={i} size="xs" c="dimmed">
          <Literal>{reason}</Literal> {msg}
        </Text>
      ))}
    </Stack>
  )
}
