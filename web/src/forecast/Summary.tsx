import type { Preview } from '../api/object'
import type { Tone } from '../common/Tag'
import classes from './forecast.module.css'
import { t, warningLooks } from './text'

export const outcomeTones = { finishes: 'good', stalls: 'danger', depends: 'warn' } as const

function toneOf({ needsConfirmation, rollout, nextRollout, warnings }: Preview) {
  if (needsConfirmation || warnings.some(({ code }) => warningLooks[code]?.tone === 'danger')) return 'danger'
  if (nextRollout?.stalls && !rollout?.stalls) return 'warn'
  return rollout ? outcomeTones[rollout.outcome] : 'neutral'
}

/** The server's one sentence: what happens, or why pods are pending. */
export function Summary({ preview }: { preview: Preview }) {
  return preview.summary && <Headline tone={toneOf(preview)}>{preview.summary}</Headline>
}

export const Headline = ({ tone, children }: { tone: Tone; children: string }) => (
  <div className={classes.summary} data-tone={tone} role="group" aria-label={t.summary}>
    {children}
  </div>
)
