import { Button, Stack } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Boxes, Layers, SearchX } from 'lucide-react'
import { useState } from 'react'
import { useNavigate } from 'react-router'
import { type WorkloadQuery, workloadsQuery } from '../api/reads'
import type { Target } from '../api/types'
import { bulkLink } from '../bulk/setup'
import { Pager, perPage } from '../common/DataTable'
import { Gaps } from '../common/Gaps'
import { Notice } from '../common/Notice'
import { PageHead } from '../common/PageHead'
import { Surface } from '../common/Panel'
import { Awaiting, Blank } from '../common/states'
import { pageNumber, useUrlState } from '../common/useUrlState'
import { useCluster } from '../shell/links'
import { filterKeys, queryOf } from './filter'
import { Filters } from './Filters'
import { t } from './text'
import { WorkloadTable } from './WorkloadTable'

export function WorkloadsPage() {
  const [cluster, navigate] = [useCluster(), useNavigate()]
  const [{ sort, page, ...filter }, change] = useUrlState([...filterKeys, 'sort', 'page'])
  const order = (sort || 'name') as NonNullable<WorkloadQuery['sort']>
  const list = useQuery(workloadsQuery(cluster, { ...queryOf(filter), sort: order, page: pageNumber(page), perPage }))
  const [ticked, setTicked] = useState<Target[]>([])
  const filtered = Object.values(filter).some(Boolean)
  const changeMany = () => void navigate(ticked.length > 0 ? bulkLink(cluster, { ticked }) : bulkLink(cluster, {}, filter))
  return (
    <Stack>
      <PageHead title={t.title} hint={t.hint}>
        {(ticked.length > 0 || filtered) && (
          <Button variant={ticked.length > 0 ? 'filled' : 'default'} leftSection={<Layers size={15} />} onClick={changeMany}>
            {ticked.length > 0 ? t.changeTicked(ticked.length) : t.changeMatching}
          </Button>
        )}
      </PageHead>
      <Filters filter={filter} errors={list.error?.byField()} onChange={(changes) => change({ ...changes, page: '' })} />
      {list.error?.reason === 'Forbidden' && <Notice tone="info">{t.typeNamespace}</Notice>}
      {list.data && <Gaps list={list.data} />}
      <Surface>
        {!list.data && <Awaiting read={list} rows={8} />}
        {list.data?.count === 0 &&
          (filtered ? <Blank icon={SearchX} title={t.noMatch} /> : <Blank icon={Boxes} title={t.empty} hint={t.emptyHint} />)}
        {!!list.data?.count && (
          <>
            <WorkloadTable
              cluster={cluster}
              rows={list.data.rows}
              sort={order}
              onSort={(by) => change({ sort: by, page: '' })}
              ticked={ticked}
              onTick={setTicked}
            />
            <Pager page={pageNumber(page)} count={list.data.count} onChange={(n) => change({ page: String(n) })} />
          </>
        )}
      </Surface>
    </Stack>
  )
}
