import { Anchor, Button, Stack } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { SearchX } from 'lucide-react'
import { useState } from 'react'
import { Link, useLocation, useParams } from 'react-router'
import { type FindingsQuery, readFindings } from '../api/findings'
import { targetIn } from '../api/object'
import { makePlan } from '../bulk/job'
import { PlanPanel } from '../bulk/PlanPanel'
import { Gaps } from '../common/Gaps'
import { Notice } from '../common/Notice'
import { PageHead } from '../common/PageHead'
import { Surface } from '../common/Panel'
import { Awaiting, Blank } from '../common/states'
import { useCluster } from '../shell/links'
import { t } from './text'
import { useView } from './useView'

/** The most targets that a batch may have. */
const mostTargets = 5_000

async function planFixes(cluster: string | undefined, inBar: string, query: FindingsQuery, signal: AbortSignal) {
  const list = await readFindings(cluster, { ...query, perPage: mostTargets }, signal)
  const targets = list.rows.flatMap(({ fixes: [best], ...row }) =>
    best?.edits.length ? { ...targetIn(row.cluster ?? inBar, row), edits: best.edits } : [],
  )
  return { list, unfixed: list.rows.length - targets.length, plan: targets.length > 0 && (await makePlan({ targets }, signal)) }
}

/** A bulk plan for the findings of one code. It is apart from the bulk page, whose prepared change it leaves alone. */
export default function PlanPage() {
  const [{ code = '' }, { search }, inBar, { cluster, query }] = [useParams(), useLocation(), useCluster(), useView()]
  const [excluded, setExcluded] = useState<string[]>([])
  const read = useQuery({
    queryKey: ['findings plan', cluster, query, code],
    queryFn: ({ signal }) => planFixes(cluster, inBar, { ...query, code }, signal),
    staleTime: Infinity, // a plan must not change while it is being read
    gcTime: 0,
    structuralSharing: false,
  })
  const { list, unfixed = 0, plan } = read.isFetching || read.isError ? {} : (read.data ?? {})
  return (
    <Stack>
      <Anchor component={Link} to={{ pathname: '/findings', search }} size="sm" w="fit-content">
        {t.back}
      </Anchor>
      <PageHead title={t.planTitle(read.data?.list.codes[0]?.title ?? code)} hint={t.planHint}>
        <Button variant="default" flex="none" disabled={!list} onClick={() => void read.refetch()}>
          {t.planAgain}
        </Button>
      </PageHead>
      {list && <Gaps list={list} />}
      {list && list.count > list.rows.length && <Notice tone="warn">{t.firstOnly(list.rows.length, list.count)}</Notice>}
      {unfixed > 0 && <Notice tone="warn">{t.unfixed(unfixed)}</Notice>}
      {plan ? (
        <PlanPanel key={plan.batch} title={t.plan} plan={plan} edits={[]} excluded={excluded} onExclude={setExcluded} />
      ) : (
        <Surface>{list ? <Blank icon={SearchX} title={t.nothingToPlan} /> : <Awaiting read={read} />}</Surface>
      )}
    </Stack>
  )
}
