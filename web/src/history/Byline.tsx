import type { ReactNode } from 'react'
import { dateTime } from '../i18n'
import classes from './history.module.css'

interface Props {
  user: string
  time: string
  reason?: string
  children?: ReactNode
}

/** Why something was done, by whom and when. */
export function Byline({ user, time, reason, children }: Props) {
  return (
    <>
      {reason && <blockquote className={classes.reason}>{reason}</blockquote>}
      <div className={classes.byline}>
        <b>{user}</b>
        <time dateTime={time}>{dateTime(time)}</time>
        {children}
      </div>
    </>
  )
}
