import { Button, Group, Modal, Progress, Stack, Text } from '@mantine/core'
import { CircleCheck, CirclePause, RefreshCw } from 'lucide-react'
import { useState } from 'react'
import { Notice, RefusalNotice } from '../common/Notice'
import { Panel } from '../common/Panel'
import { t as common } from '../common/text'
import { EditList } from '../rules/EditList'
import { cancelJob, forgetJob, type Job, type Order, runJob } from './job'
import { RowsTable, Tally } from './RowsTable'
import { t } from './text'

const looks = { running: [RefreshCw, undefined], done: [CircleCheck, 'teal'], stopped: [CirclePause, 'orange'] } as const

export function JobPanel({ job }: { job: Job }) {
  const { order, state, rows, settled, wave, msg, refusal } = job
  const [icon, color] = looks[state]
  const total = order.targets.length
  const confirm = refusal?.reason === 'NeedsConfirmation' && (
    <Button size="xs" color="red" onClick={() => void runJob({ ...order, confirm: true })}>
      {t.confirm}
    </Button>
  )
  return (
    <Panel title={t.headings[order.action][state]} hint={t.batch(order.batch)} icon={icon} action={<Controls job={job} />}>
      <Stack gap="sm">
        <Progress
          size="lg"
          value={(100 * settled) / Math.max(1, total)}
          color={color}
          aria-label={t.progress}
          transitionDuration={300}
        />
        <Group justify="space-between">
          <Text size="sm" c="dimmed">
            {[
              t.settled(settled, total),
              state === 'running' && !!wave?.[0] && t.waveOf(...wave),
              state === 'running' && t.keepOpen,
            ]
              .filter(Boolean)
              .join(' · ')}
          </Text>
          <Tally rows={rows} />
        </Group>
        <RefusalNotice refusal={refusal} action={confirm} />
        {state === 'stopped' && (
          <Notice tone="warn" title={msg}>
            {t.stoppedHint}
          </Notice>
        )}
        <EditList edits={order.edits} />
        <RowsTable rows={rows.length > 0 ? rows : order.targets} />
      </Stack>
    </Panel>
  )
}

function Controls({ job: { state, order } }: { job: Job }) {
  if (state === 'running') {
    return (
      <Button variant="default" onClick={cancelJob}>
        {common.cancel}
      </Button>
    )
  }
  return (
    <Group gap="xs">
      <Button variant="default" onClick={forgetJob}>
        {t.startOver}
      </Button>
      {order.action === 'apply' && <UndoButton order={order} />}
      {state === 'stopped' && <Button onClick={() => void runJob(order)}>{t.resume}</Button>}
    </Group>
  )
}

function UndoButton({ order }: { order: Order }) {
  const [open, setOpen] = useState(false)
  return (
    <>
      <Button variant="default" onClick={() => setOpen(true)}>
        {t.undo}
      </Button>
      <Modal opened={open} onClose={() => setOpen(false)} title={t.undoNow}>
        <Text size="sm">{t.undoHint}</Text>
        <Group justify="flex-end" mt="md">
          <Button onClick={() => void runJob({ ...order, action: 'undo', confirm: false })}>{t.undoNow}</Button>
        </Group>
      </Modal>
    </>
  )
}
