import { Button } from '@mantine/core'
import { notifyManager } from '@tanstack/react-query'
import { CloudOff } from 'lucide-react'
import { useSyncExternalStore } from 'react'
import { queryClient } from '../api/queryClient'
import classes from './common.module.css'
import { refusalTitles, t } from './text'

const subscribe = (onChange: () => void) => queryClient.getQueryCache().subscribe(notifyManager.batchCalls(onChange))

/** Says that the page is not up to date, for as long as any of its reads meets an outage. */
export function OutageNotice() {
  const outage = useSyncExternalStore(subscribe, queryClient.outage)
  if (!outage) return null
  const { reason, message } = outage.refusal
  return (
    <div className={classes.outage} data-tone="warn" role="status" aria-label={t.outage}>
      <CloudOff size={16} />
      <p title={message}>
        <strong>{t.outageSince(outage.since)}</strong> {t.keepsTrying}{' '}
        {reason === 'Unreachable' ? refusalTitles[reason] : message}
      </p>
      <Button variant="default" size="compact-xs" flex="none" onClick={() => queryClient.retryNow()}>
        {t.tryNow}
      </Button>
    </div>
  )
}
