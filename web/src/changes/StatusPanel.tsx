import { Button, Group, Progress, Stack, Text } from '@mantine/core'
import { api, dataOf } from '../api/client'
import { queryClient } from '../api/queryClient'
import { useWriteMutation } from '../api/useWriteMutation'
import { areNodes } from '../bulk/job'
import { countsOf, hasFailed, isUnfinished } from '../bulk/outcomes'
import { Tally } from '../bulk/Tally'
import { Notice, RefusalNotice } from '../common/Notice'
import { Panel } from '../common/Panel'
import { t as common } from '../common/text'
import type { Order } from './JobDialog'
import { batchQuery } from './queries'
import { type FollowedBatch, isOpen, lookOf } from './state'
import { wordsFor } from './text'

interface Props {
  batch: FollowedBatch
  /** Absent where the caller can do nothing with the batch. */
  onOrder?: (order: Order) => void
}

/** How far a batch has come, what is left, and what can be done about it. */
export function StatusPanel({ batch, onOrder }: Props) {
  const { title, icon, color } = lookOf(batch)
  const { rows, state, action, progress } = batch
  const nodes = areNodes(rows)
  const t = wordsFor(nodes)
  const counts = countsOf(rows)
  const failed = rows.filter(hasFailed)
  const unfinished = rows.filter(isUnfinished).length
  const finished = rows.length - failed.length - unfinished
  return (
    <Panel title={title} icon={icon}>
      <Stack gap="sm">
        <Progress size="lg" value={(100 * finished) / Math.max(1, rows.length)} color={color} aria-label={t.progress} />
        <Group justify="space-between" role="status">
          <Text size="sm" c="dimmed">
            {t.settled(finished, rows.length)}
            {state === 'running' && !!progress?.wave && ` · ${t.waveOf(progress.wave, progress.waves)}`}
          </Text>
          <Tally counts={counts} action={action} nodes={nodes} closed={!isOpen(batch)} />
        </Group>
        {state === 'running' && <Notice tone="neutral">{t.goesOn}</Notice>}
        {state === 'incomplete' && (
          <Notice tone="warn" title={t.left(failed.length, unfinished)}>
            {batch.msg} {t.leftHint}
          </Notice>
        )}
        {!!counts.reverted && <Notice tone="warn">{t.reverted(counts.reverted)}</Notice>}
        {onOrder && state === 'running' && <Cancel batch={batch.batch} />}
        {onOrder && state !== 'running' && state !== 'undone' && (
          <Group justify="flex-end" gap="xs">
            {action === 'apply' && (
              <Button variant="default" onClick={() => onOrder({ verb: 'undo' })}>
                {t.undo}
              </Button>
            )}
            {failed.length > 0 && (
              <Button variant="default" onClick={() => onOrder({ verb: 'skip', rows: failed })}>
                {t.skipFailed(failed.length)}
              </Button>
            )}
            {state === 'incomplete' && (
              <Button onClick={() => onOrder({ verb: 'retry' })}>{failed.length > 0 ? t.retryAll : t.resume}</Button>
            )}
          </Group>
        )}
      </Stack>
    </Panel>
  )
}

function Cancel({ batch }: { batch: string }) {
  const cancel = useWriteMutation({
    mutationFn: () => dataOf(api.POST('/k8s/bulk/batches/{batch}/cancel', { params: { path: { batch } } })),
    onSettled: () => queryClient.refetchQueries(batchQuery(batch)),
  })
  return (
    <>
      <RefusalNotice refusal={cancel.error} />
      <Button variant="default" ml="auto" loading={cancel.isPending} onClick={() => cancel.mutate()}>
        {common.cancel}
      </Button>
    </>
  )
}
