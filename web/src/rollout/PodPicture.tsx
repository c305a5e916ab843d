import { Group, Stack, Text, Title } from '@mantine/core'
import { Check, Minus, Plus } from 'lucide-react'
import { Tag } from '../common/Tag'
import classes from './rollout.module.css'
import { t } from './text'

const maxSquares = 100

/** The pods during a rollout: those that keep serving, those that may be down, and the extra ones. */
export function PodPicture({ replicas, down, extra }: { replicas: number; down: number; extra: number }) {
  const stopped = Math.min(down, replicas)
  const kinds = [
    { pods: replicas - stopped, tone: 'good', Icon: Check, say: t.serving },
    { pods: stopped, tone: 'warn', Icon: Minus, say: t.down },
    { pods: extra, tone: 'info', Icon: Plus, say: t.extra },
  ] as const
  const scale = Math.max(1, Math.ceil((replicas + extra) / maxSquares))
  return (
    <Stack gap="xs" className={classes.picture}>
      <Title order={3}>{t.picture}</Title>
      <Group gap={5} aria-hidden>
        {kinds.map(({ pods, tone, Icon }) =>
          Array.from({ length: Math.ceil(pods / scale) }, (_, i) => (
            <span key={`${tone}${i}`} className={classes.pod} data-tone={tone}>
              <Icon size={13} />
            </span>
          )),
        )}
      </Group>
      <Group gap={6} role="status">
        {kinds.map(({ pods, tone, Icon, say }) => (
          <Tag key={tone} tone={tone} icon={Icon}>
            {say(pods)}
          </Tag>
        ))}
        <Text size="xs" c="dimmed">
          {scale > 1 && t.scale(scale)}
        </Text>
      </Group>
    </Stack>
  )
}

/** It is as tall as a picture of one row, so that the input being typed in stays where it is. */
export function NoPicture() {
  return (
    <Stack gap="xs" className={classes.picture}>
      <Title order={3}>{t.picture}</Title>
      <Text size="sm" c="dimmed" role="status" mih={56}>
        {t.noPicture}
      </Text>
    </Stack>
  )
}
