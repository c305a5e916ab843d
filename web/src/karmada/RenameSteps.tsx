import { Divider, Group, Loader, Stack, VisuallyHidden } from '@mantine/core'
import { CircleCheck, CircleDashed, CirclePause } from 'lucide-react'
import type { Schemas } from '../api/types'
import { t } from './text'

const marks = {
  planned: <CircleDashed size={16} color="var(--line-strong)" />,
  running: <Loader size={16} />,
  stopped: <CirclePause size={16} color="var(--warn)" />,
  done: <CircleCheck size={16} color="var(--good)" />,
  rolledBack: <CircleCheck size={16} color="var(--good)" />,
}

export function RenameSteps({ steps }: { steps: Schemas['RenameStep'][] }) {
  return (
    <Stack component="ol" gap={8} m={0} p={0} fz="sm" aria-label={t.steps} style={{ listStyle: 'none' }}>
      {steps.map(({ name, title, state, reversible }, i) => (
        <li key={name}>
          {!reversible && steps[i - 1]?.reversible && <Divider mb={8} label={t.pointOfNoReturn} variant="dashed" />}
          <Group gap={8} wrap="nowrap">
            {marks[state]}
            {title}
            <VisuallyHidden>{t.states[state]}</VisuallyHidden>
          </Group>
        </li>
      ))}
    </Stack>
  )
}
