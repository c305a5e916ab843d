import { Group, Stack, Title } from '@mantine/core'
import { CircleCheck, CirclePause, CircleQuestionMark } from 'lucide-react'
import { useId } from 'react'
import type { Preview } from '../api/object'
import type { Schemas } from '../api/types'
import { Tag } from '../common/Tag'
import classes from './forecast.module.css'
import { Landing } from './Landing'
import { ReadyChart } from './ReadyChart'
import { outcomeTones } from './Summary'
import { t } from './text'

const icons = { finishes: CircleCheck, stalls: CirclePause, depends: CircleQuestionMark }

/** What the rollout comes to. Where none is needed, what the next one would. */
export function RolloutForecast({ preview: { rollout, nextRollout } }: { preview: Preview }) {
  const settled = !rollout || (rollout.outcome === 'finishes' && rollout.steps.length < 2)
  if (!settled) return <Rollout title={t.rollout} rollout={rollout} />
  return nextRollout && <Rollout title={t.nextRollout} rollout={nextRollout} />
}

function Rollout({ title, rollout }: { title: string; rollout: Schemas['RolloutPreview'] }) {
  const { outcome, dependsOn, steps, landing, landingCount } = rollout
  const id = useId()
  return (
    <Stack gap={6} role="group" aria-labelledby={id} className={classes.rollout}>
      <Group justify="space-between" wrap="nowrap">
        <Title order={3} id={id}>
          {title}
        </Title>
        <Tag tone={outcomeTones[outcome]} icon={icons[outcome]}>
          {t.outcomes[outcome]}
        </Tag>
      </Group>
      {dependsOn.length > 0 && (
        <div className={classes.dependsOn}>
          {t.dependsOn}
          <ul>
            {dependsOn.map((what) => (
              <li key={what}>{what}</li>
            ))}
          </ul>
        </div>
      )}
      {steps.length > 0 && <ReadyChart rollout={rollout} />}
      <Landing landing={landing} total={landingCount} />
    </Stack>
  )
}
