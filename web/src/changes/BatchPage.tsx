import { Anchor, Button, Group, Stack } from '@mantine/core'
import { Lock } from 'lucide-react'
import { useState } from 'react'
import { Link, useParams } from 'react-router'
import { areNodes, type Row } from '../bulk/job'
import { hasFailed } from '../bulk/outcomes'
import { RowsTable } from '../bulk/RowsTable'
import { wordsFor as bulkWords } from '../bulk/text'
import { Notice } from '../common/Notice'
import { PageHead } from '../common/PageHead'
import { Panel, Surface } from '../common/Panel'
import { Awaiting } from '../common/states'
import { Byline } from '../history/Byline'
import history from '../history/history.module.css'
import { EditList } from '../rules/EditList'
import { pageLink, useCluster } from '../shell/links'
import classes from './changes.module.css'
import { JobDialog, type Order } from './JobDialog'
import type { FollowedBatch } from './state'
import { StatusPanel } from './StatusPanel'
import { t, wordsFor } from './text'
import { useBatch } from './useBatch'

export default function BatchPage() {
  const { batch: id = '' } = useParams()
  const read = useBatch(id)
  const batch = read.data
  return (
    <Stack>
      <Anchor component={Link} to={pageLink('changes', useCluster())} size="sm" w="fit-content">
        {t.back}
      </Anchor>
      <PageHead title={t.batch(id)} hint={batch ? wordsFor(areNodes(batch.rows)).scope(batch.count, batch.clusters) : '\u00a0'} />
      {batch ? (
        <Details key={id} batch={batch} />
      ) : (
        <Surface>
          <Awaiting read={read} />
        </Surface>
      )}
    </Stack>
  )
}

function Details({ batch }: { batch: FollowedBatch }) {
  const [order, setOrder] = useState<Order>()
  const nodes = areNodes(batch.rows)
  const onOrder = batch.mayWrite ? setOrder : undefined
  const takesOrders = onOrder && batch.state !== 'running' && batch.rows.some((row) => row.skipped || hasFailed(row))
  return (
    <>
      <StatusPanel batch={batch} onOrder={onOrder} />
      <div className={classes.columns}>
        <Panel title={t.what}>
          {batch.edits.length > 0 ? (
            <EditList edits={batch.edits} />
          ) : (
            <Notice tone="neutral">{batch.rows.some((row) => row.edits) ? t.ownEdits : t.onlyUndo}</Notice>
          )}
        </Panel>
        <Panel title={t.who}>
          {batch.jobs.map((job, i) => (
            <div key={i} className={history.card}>
              {t.jobs[job.action][batch.jobs[i - 1]?.action === job.action ? 'again' : 'first']}
              <Byline {...job} />
            </div>
          ))}
        </Panel>
      </div>
      <Panel title={bulkWords(nodes).rows}>
        <Stack gap="sm">
          {!!batch.hidden && (
            <Notice tone="neutral" icon={Lock}>
              {wordsFor(nodes).hidden(batch.hidden)}
            </Notice>
          )}
          <RowsTable
            rows={batch.rows}
            action={batch.action}
            buttons={takesOrders ? (row) => <RowButtons row={row} onOrder={onOrder} /> : undefined}
          />
        </Stack>
      </Panel>
      {order && <JobDialog batch={batch} order={order} onClose={() => setOrder(undefined)} />}
    </>
  )
}

function RowButtons({ row, onOrder }: { row: Row; onOrder: (order: Order) => void }) {
  const small = { variant: 'default', size: 'compact-xs' }
  return (
    (row.skipped || hasFailed(row)) && (
      <Group gap={6} wrap="nowrap" justify="flex-end">
        <Button {...small} aria-label={t.retryRow(row.name)} onClick={() => onOrder({ verb: 'retry', rows: [row] })}>
          {t.retry}
        </Button>
        {!row.skipped && (
          <Button {...small} aria-label={t.skipRow(row.name)} onClick={() => onOrder({ verb: 'skip', rows: [row] })}>
            {t.skip}
          </Button>
        )}
      </Group>
    )
  )
}
