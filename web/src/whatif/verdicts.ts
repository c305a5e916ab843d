import { Ban, CircleCheck, CircleQuestionMark, CircleX, type LucideIcon, TrendingDown, TriangleAlert } from 'lucide-react'
import type { Schemas } from '../api/types'
import type { Tone } from '../common/Tag'

/** The server's verdicts, with "recovers" split by whether there is an outage on the way. */
export type Outcome = Schemas['WhatIf']['verdict'] | 'outage'

/** The worst first. Each has an icon of its own, so that colour is never the only sign. */
export const looks: Record<Outcome, { tone: Tone; icon: LucideIcon }> = {
  down: { tone: 'danger', icon: CircleX },
  degraded: { tone: 'danger', icon: TrendingDown },
  blocked: { tone: 'danger', icon: Ban },
  depends: { tone: 'warn', icon: CircleQuestionMark },
  outage: { tone: 'warn', icon: TriangleAlert },
  recovers: { tone: 'good', icon: CircleCheck },
}

export const outcomeOf = ({ verdict, safe }: Pick<Schemas['WhatIf'], 'verdict' | 'safe'>): Outcome =>
  verdict === 'recovers' && !safe ? 'outage' : verdict

export const outcomeOfRow = ({ verdict, ready, survivors }: Schemas['WhatIfRow']) =>
  outcomeOf({ verdict, safe: survivors > 0 || ready === 0 })

export function tally({ outages, recovers, ...others }: Schemas['WhatIfCounts']) {
  const counts = { ...others, outage: outages, recovers: recovers - outages }
  return (Object.keys(looks) as Outcome[]).map((outcome) => ({ outcome, count: counts[outcome] }))
}
