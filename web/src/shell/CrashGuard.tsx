import { Button } from '@mantine/core'
import { CircleAlert } from 'lucide-react'
import { Component, type ReactNode } from 'react'
import { Blank } from '../common/states'
import { t } from './text'

/** Keeps the bar usable when a page fails to draw, or its script is gone after an upgrade. */
export class CrashGuard extends Component<{ children: ReactNode }> {
  state = { crashed: false }

  static getDerivedStateFromError = () => ({ crashed: true })

  render() {
    if (!this.state.crashed) return this.props.children
    return (
      <Blank icon={CircleAlert} tone="danger" title={t.crashed} hint={t.crashedHint}>
        <Button onClick={() => location.reload()}>{t.reload}</Button>
      </Blank>
    )
  }
}
