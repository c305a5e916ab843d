import { Box } from '@mantine/core'
import type { Preview } from '../api/object'
import type { Schemas } from '../api/types'
import { Literals } from '../common/Literal'
import { Notice } from '../common/Notice'
import { t } from './text'

const refNames = (refs: Schemas['WorkloadRef'][] = []) => refs.map(({ kind, ns, name }) => `${kind} ${ns}/${name}`)

const spelledOut = ['PodsEvicted', 'WorkloadsStranded', 'DaemonSetsBlocked']

/** The warnings that Impact does not say again, with names. */
export const otherWarnings = ({ warnings }: Preview) => warnings.filter(({ code }) => !spelledOut.includes(code))

export const isHarmless = (p: Preview) => p.evictedCount + p.strandedCount + p.blockedDaemonSetCount === 0

/** What a change destroys outside a rollout's budget. */
export function Impact({ impact }: { impact: Partial<Preview> }) {
  const evicted = impact.evicted?.map(({ ns, name, afterSeconds }) => `${ns}/${name} · ${t.when(afterSeconds)}`)
  const parts = [
    { count: impact.evictedCount, title: t.evicted, names: evicted, tone: 'danger' },
    { count: impact.strandedCount, title: t.stranded, names: refNames(impact.stranded), tone: 'danger' },
    { count: impact.blockedDaemonSetCount, title: t.blocked, names: refNames(impact.blockedDaemonSets), tone: 'warn' },
  ] as const
  return parts.map(
    ({ count = 0, title, names, tone }, i) =>
      count > 0 && (
        <Notice key={i} tone={tone} title={title(count)}>
          {names === evicted && t.ignoresBudgets}
          <Box mt={4}>
            <Literals names={names ?? []} total={count} limit={200} />
          </Box>
        </Notice>
      ),
  )
}
