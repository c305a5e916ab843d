import { Tooltip } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Eye } from 'lucide-react'
import { type ReactNode, Suspense, useEffect, useRef } from 'react'
import { Link, useLocation, useMatch } from 'react-router'
import { clustersQuery, meQuery } from '../api/reads'
import type { Target } from '../api/types'
import { OutageNotice } from '../common/OutageNotice'
import { Loading } from '../common/states'
import { Tag } from '../common/Tag'
import { ClusterSwitcher } from './ClusterSwitcher'
import { CrashGuard } from './CrashGuard'
import { homeOf, pageLink, useCluster } from './links'
import logo from './logo.svg'
import { Preferences } from './Preferences'
import classes from './shell.module.css'
import { t } from './text'
import { useLiveChanges } from './useLiveChanges'
import { UserMenu } from './UserMenu'

export const lastClusterKey = 'berth.cluster'

function usePage() {
  const object = useMatch('object/:group/:version/:kind/*')
  const [, first = ''] = useLocation().pathname.split('/')
  return object ? homeOf(object.params as unknown as Target) : first
}

/** The bar that stays in sight, and the page under it. */
export function Shell({ children }: { children: ReactNode }) {
  const [cluster, page, { pathname }] = [useCluster(), usePage(), useLocation()]
  const me = useQuery(meQuery).data
  const hasKarmada = useQuery(clustersQuery).data?.some(({ name, karmada }) => karmada && name === cluster)
  const main = useRef<HTMLElement>(null)
  useLiveChanges(cluster)
  useEffect(() => {
    if (cluster) localStorage.setItem(lastClusterKey, cluster)
  }, [cluster])
  useEffect(() => {
    scrollTo(0, 0)
  }, [pathname])
  const pages = [
    'workloads',
    'findings',
    'nodes',
    'whatif',
    'check',
    'bulk',
    'changes',
    ...(hasKarmada ? (['karmada'] as const) : []),
  ] as const
  return (
    <>
      <header className={classes.bar}>
        <button className={classes.skip} onClick={() => main.current?.focus()}>
          {t.skip}
        </button>
        <Link to={pageLink('workloads', cluster)} className={classes.brand}>
          <img src={logo} alt="" width={26} height={26} />
          <span>{t.product}</span>
        </Link>
        {cluster && <ClusterSwitcher page={page} />}
        <nav aria-label={t.sections} className={classes.nav}>
          {pages.map((name) => (
            <Link key={name} to={pageLink(name, cluster)} aria-current={name === page ? 'page' : undefined}>
              {t[name]}
            </Link>
          ))}
        </nav>
        <div className={classes.tools}>
          {me?.readOnly && (
            <Tooltip label={t.readOnlyHint}>
              <Tag tone="warn" icon={Eye} tabIndex={0}>
                {t.readOnly}
              </Tag>
            </Tooltip>
          )}
          <Preferences />
          {me && <UserMenu me={me} />}
        </div>
      </header>
      <main className={classes.main} ref={main} tabIndex={-1}>
        <OutageNotice />
        <CrashGuard key={page}>
          <Suspense fallback={<Loading />}>{children}</Suspense>
        </CrashGuard>
      </main>
    </>
  )
}
