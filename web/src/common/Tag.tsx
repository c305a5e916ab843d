import type { LucideIcon } from 'lucide-react'
import type { ComponentProps } from 'react'
import classes from './common.module.css'

export type Tone = 'neutral' | 'info' | 'good' | 'warn' | 'danger'

/** A short label. Its words carry the meaning; the tone only underlines it. */
export function Tag({
  tone = 'neutral',
  icon: Icon,
  children,
  ...rest
}: { tone?: Tone; icon?: LucideIcon } & ComponentProps<'span'>) {
  return (
    <span {...rest} className={classes.tag} data-tone={tone}>
      {Icon && <Icon size={12} />}
      <span>{children}</span>
    </span>
  )
}
