import { Button } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { CircleAlert } from 'lucide-react'
import { Component, type ReactNode, useEffect } from 'react'
import { meQuery } from '../api/reads'
import { Blank } from '../common/states'
import { t } from './text'

/** Keeps the bar usable when a page fails to draw, or its script is gone after an upgrade. */
export class CrashGuard extends Component<{ children: ReactNode }> {
  state = { crashed: false }

  static getDerivedStateFromError = () => ({ crashed: true })

  render() {
    return this.state.crashed ? <Crashed /> : this.props.children
  }
}

/** A browser asks for a script only once, so one that was lost to an outage takes a reload when that is over. */
function Crashed() {
  const { isSuccess, errorUpdateCount } = useQuery({ ...meQuery, queryKey: [...meQuery.queryKey, 'after a crash'], gcTime: 0 })
  const metOutage = errorUpdateCount > 0
  useEffect(() => {
    if (metOutage && isSuccess) location.reload()
  }, [metOutage, isSuccess])
  return (
    <Blank icon={CircleAlert} tone="danger" title={t.crashed} hint={metOutage ? undefined : t.crashedHint}>
      {!metOutage && <Button onClick={() => location.reload()}>{t.reload}</Button>}
    </Blank>
  )
}
