import { Box } from '@mantine/core'
import type { Preview } from '../api/object'
import type { Schemas, Warning } from '../api/types'
import { Literals } from '../common/Literal'
import { Notice } from '../common/Notice'
import { Disrupted } from './Disrupted'
import { t } from './text'

/** A preview has all of it, and a confirmation some. */
export type Harm = Partial<
  Pick<
    Preview,
    `${'evicted' | 'preempted' | 'stranded' | 'disrupted'}${'' | 'Count'}` | 'blockedDaemonSets' | 'blockedDaemonSetCount'
  >
> & { warnings: Warning[] }

const refNames = (refs: Schemas['WorkloadRef'][] = []) => refs.map(({ kind, ns, name }) => `${kind} ${ns}/${name}`)

function partsOf(harm: Harm) {
  const parts = [
    {
      code: 'PodsEvicted',
      count: harm.evictedCount ?? 0,
      title: t.evicted,
      note: t.ignoresBudgets,
      names: harm.evicted?.map(({ ns, name, afterSeconds }) => `${ns}/${name} · ${t.when(afterSeconds)}`),
    },
    {
      code: 'PodsPreempted',
      count: harm.preemptedCount ?? 0,
      title: t.preempted,
      // It says whether that is certain.
      note: harm.warnings.find(({ code }) => code === 'PodsPreempted')?.msg,
      names: harm.preempted?.map(({ ns, name, node }) => [`${ns}/${name}`, node].filter(Boolean).join(' · ')),
    },
    { code: 'WorkloadsStranded', count: harm.strandedCount ?? 0, title: t.stranded, names: refNames(harm.stranded) },
    {
      code: 'DaemonSetsBlocked',
      count: harm.blockedDaemonSetCount ?? 0,
      title: t.blocked,
      names: refNames(harm.blockedDaemonSets),
    },
  ]
  return parts.filter(({ count }) => count > 0)
}

/** The warnings that Impact does not say again, with names. */
export const otherWarnings = (harm: Harm) => harm.warnings.filter(({ code }) => !partsOf(harm).some((part) => part.code === code))

export const isHarmless = (harm: Harm) => partsOf(harm).length === 0

/** What a change destroys outside a rollout's budget. */
export function Impact({ harm }: { harm: Harm }) {
  return (
    <>
      {partsOf(harm).map(({ code, count, title, note, names = [] }) => (
        <Notice key={code} tone={code === 'DaemonSetsBlocked' ? 'warn' : 'danger'} title={title(count)}>
          {note}
          <Box mt={4}>
            <Literals names={names} total={count} limit={200} />
          </Box>
        </Notice>
      ))}
      {!!harm.disruptedCount && <Disrupted workloads={harm.disrupted ?? []} total={harm.disruptedCount} />}
    </>
  )
}
