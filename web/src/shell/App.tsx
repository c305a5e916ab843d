import { Anchor } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { SearchX, ServerOff } from 'lucide-react'
import { lazy } from 'react'
import { Link, Navigate, Route, Routes, useLocation } from 'react-router'
import { clustersQuery } from '../api/reads'
import { Awaiting, Blank } from '../common/states'
import { SignIn } from '../session/SignIn'
import { useToken } from '../session/token'
import { WorkloadsPage } from '../workloads/WorkloadsPage'
import { pageLink, useCluster } from './links'
import { lastClusterKey, Shell } from './Shell'
import { t } from './text'

const ObjectPage = lazy(() => import('../editor/ObjectPage'))
const FindingsPage = lazy(() => import('../findings/FindingsPage'))
const PlanPage = lazy(() => import('../findings/PlanPage'))
const NodesPage = lazy(() => import('../nodes/NodesPage'))
const WhatIfPage = lazy(() => import('../whatif/WhatIfPage'))
const CheckPage = lazy(() => import('../check/CheckPage'))
const BulkPage = lazy(() => import('../bulk/BulkPage'))
const ChangesPage = lazy(() => import('../changes/ChangesPage'))
const BatchPage = lazy(() => import('../changes/BatchPage'))
const KarmadaPage = lazy(() => import('../karmada/KarmadaPage'))
const MemberPage = lazy(() => import('../karmada/MemberPage'))

export function App({ signInRefusal }: { signInRefusal?: string }) {
  const cluster = useCluster()
  if (!useToken()) return <SignIn refusal={signInRefusal} />
  return <Shell>{cluster ? <Pages key={cluster} cluster={cluster} /> : <ChooseCluster />}</Shell>
}

function Pages({ cluster }: { cluster: string }) {
  const home = pageLink('workloads', cluster)
  const lost = (
    <Blank icon={SearchX} title={t.noPage}>
      <Anchor component={Link} to={home}>
        {t.workloads}
      </Anchor>
    </Blank>
  )
  return (
    <Routes>
      <Route index element={<Navigate to={home} replace />} />
      <Route path="workloads" element={<WorkloadsPage />} />
      <Route path="object/:group/:version/:kind/:ns/:name/:tab?" element={<ObjectPage />} />
      <Route path="findings" element={<FindingsPage />} />
      <Route path="findings/:code/plan" element={<PlanPage />} />
      <Route path="nodes" element={<NodesPage />} />
      <Route path="whatif" element={<WhatIfPage />} />
      <Route path="check" element={<CheckPage />} />
      <Route path="bulk" element={<BulkPage />} />
      <Route path="changes" element={<ChangesPage />} />
      <Route path="changes/:batch" element={<BatchPage />} />
      <Route path="karmada" element={<KarmadaPage />} />
      <Route path="karmada/members/:name" element={<MemberPage />} />
      <Route path="*" element={lost} />
    </Routes>
  )
}

/** Completes an address that names no cluster, with the one last used or else the first that is up. */
function ChooseCluster() {
  const { pathname, search } = useLocation()
  const clusters = useQuery(clustersQuery)
  if (!clusters.data) return <Awaiting read={clusters} />
  const last = localStorage.getItem(lastClusterKey)
  const choice = clusters.data.find((c) => c.name === last) ?? clusters.data.find((c) => c.ready) ?? clusters.data[0]
  if (!choice) return <Blank icon={ServerOff} title={t.noClusters} hint={t.noClustersHint} />
  const query = new URLSearchParams(search)
  query.set('cluster', choice.name)
  return <Navigate to={{ pathname, search: query.toString() }} replace />
}
