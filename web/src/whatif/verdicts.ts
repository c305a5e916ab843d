import { Ban, CircleCheck, CircleQuestionMark, CircleX, type LucideIcon, TrendingDown, TriangleAlert, Undo2 } from 'lucide-react'
import type { Schemas } from '../api/types'
import type { Tone } from '../common/Tag'

/** The server's verdicts, and the two ways in which what recovers is still not safe. */
export type Outcome = Schemas['WhatIf']['verdict'] | 'outage' | 'returns'

/** The worst first. Each has an icon of its own, so that colour is never the only sign. */
export const looks: Record<Outcome, { tone: Tone; icon: LucideIcon }> = {
  down: { tone: 'danger', icon: CircleX },
  degraded: { tone: 'danger', icon: TrendingDown },
  blocked: { tone: 'danger', icon: Ban },
  depends: { tone: 'warn', icon: CircleQuestionMark },
  outage: { tone: 'warn', icon: TriangleAlert },
  returns: { tone: 'warn', icon: Undo2 },
  recovers: { tone: 'good', icon: CircleCheck },
}

export const outcomes = Object.keys(looks) as Outcome[]

type Judged = Pick<Schemas['WhatIf'], 'verdict' | 'safe'>

function outcome({ verdict, safe }: Judged, outage: boolean): Outcome {
  if (verdict !== 'recovers' || safe) return verdict
  return outage ? 'outage' : 'returns'
}

export const outcomeOf = (answer: Judged & { counts: Schemas['WhatIfCounts'] }) => outcome(answer, answer.counts.outages > 0)

export const outcomeOfRow = (row: Schemas['WhatIfRow']) => outcome(row, row.ready > 0 && row.survivors === 0)

export type Tally = Record<Outcome, number>

/** The server counts a workload whose pods return as one that recovers. */
export const tallyWorkloads = ({ outages, recovers, ...others }: Schemas['WhatIfCounts']): Tally => ({
  ...others,
  outage: outages,
  returns: 0,
  recovers: recovers - outages,
})

export const tallyGroups = (groups: Schemas['WhatIfGroup'][]) =>
  Object.fromEntries(outcomes.map((one) => [one, groups.filter((group) => outcomeOf(group) === one).length])) as Tally
