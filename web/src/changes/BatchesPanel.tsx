import { Anchor, Stack } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { CircleAlert, Layers } from 'lucide-react'
import { Link } from 'react-router'
import { Tally } from '../bulk/Tally'
import { Pager } from '../common/DataTable'
import { Notice } from '../common/Notice'
import { Panel } from '../common/Panel'
import { Awaiting, Blank } from '../common/states'
import { Tag } from '../common/Tag'
import { pageNumber, useUrlState } from '../common/useUrlState'
import { Byline } from '../history/Byline'
import classes from '../history/history.module.css'
import { batchLink, useCluster } from '../shell/links'
import { batchesQuery, perPage } from './queries'
import { type BatchSummary, isOpen, lookOf } from './state'
import { forAny, t } from './text'

/** The batches that run or have stopped short, however old they are. */
export function Attention() {
  const open = useQuery(batchesQuery(useCluster())).data?.rows.filter(isOpen) ?? []
  return (
    open.length > 0 && (
      <Panel title={t.attention} hint={t.attentionHint} icon={CircleAlert}>
        <Cards batches={open} pageKey="openPage" size={perPage / 2} />
      </Panel>
    )
  )
}

export function BatchesPanel() {
  const list = useQuery(batchesQuery(useCluster()))
  const ended = list.data?.rows.filter((batch) => !isOpen(batch)) ?? []
  return (
    <Panel title={t.batches} hint={t.batchesHint} icon={Layers}>
      <Stack gap="xs" mb={list.data?.warnings.length ? 'sm' : 0}>
        {list.data?.warnings.map(({ msg }) => (
          <Notice key={msg} tone="warn">
            {msg}
          </Notice>
        ))}
      </Stack>
      {!list.data && <Awaiting read={list} />}
      {list.data && ended.length === 0 && <Blank icon={Layers} title={t.noBatches} hint={t.noBatchesHint} />}
      <Cards batches={ended} pageKey="batchPage" size={perPage} />
    </Panel>
  )
}

function Cards({ batches, pageKey, size }: { batches: BatchSummary[]; pageKey: 'openPage' | 'batchPage'; size: number }) {
  const [state, change] = useUrlState([pageKey])
  const page = Math.min(pageNumber(state[pageKey]), Math.ceil(batches.length / size))
  return (
    <>
      {batches.slice((page - 1) * size, page * size).map((batch) => (
        <Card key={batch.batch} batch={batch} />
      ))}
      {batches.length > size && (
        <Pager flush size={size} page={page} count={batches.length} onChange={(n) => change({ [pageKey]: String(n) })} />
      )}
    </>
  )
}

function Card({ batch }: { batch: BatchSummary }) {
  const { title, icon, tone } = lookOf(batch)
  const name = batch.title || t.batch(batch.batch)
  return (
    <article className={classes.card} aria-label={name}>
      <div className={classes.head}>
        <div>
          <Anchor component={Link} to={batchLink(useCluster(), batch.batch)} size="sm" fw={600}>
            {name}
          </Anchor>
        </div>
        <Tag tone={tone} icon={icon}>
          {title}
        </Tag>
      </div>
      <Byline {...batch}>{forAny.scope(batch.count, batch.clusters)}</Byline>
      <Tally counts={batch.counts} action={batch.action} closed={!isOpen(batch)} />
    </article>
  )
}
