import { ArrowRight } from 'lucide-react'
import type { Preview } from '../api/object'
import { number } from '../i18n'
import classes from './map.module.css'
import { t } from './text'

/** The two numbers that matter most, before and after. */
export function Figures({ preview }: { preview: Preview }) {
  const { before, after, keptCount, lostCount, gainedCount } = preview
  if (!before || !after) return null
  const fit = keptCount + gainedCount
  return (
    <dl className={classes.figures}>
      <Figure label={t.nodesFit} before={keptCount + lostCount} after={fit} of={after.total} short={fit === 0} />
      <Figure
        label={t.podsPlaced}
        before={before.placeable}
        after={after.placeable}
        of={after.replicas}
        short={after.placeable < after.replicas}
      />
    </dl>
  )
}

function Figure({
  label,
  before,
  after,
  of,
  short,
}: {
  label: string
  before: number
  after: number
  of: number
  short: boolean
}) {
  return (
    <div>
      <dt>{label}</dt>
      <dd>
        {before !== after && (
          <>
            {number(before)} <ArrowRight size={12} role="img" aria-label={t.becomes} />
          </>
        )}
        <b data-tone={short ? 'danger' : undefined}>{number(after)}</b> {t.of(of)}
      </dd>
    </div>
  )
}
