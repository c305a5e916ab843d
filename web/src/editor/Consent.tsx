import { Checkbox } from '@mantine/core'
import type { ReactNode } from 'react'
import type { Schemas } from '../api/types'
import { Notice } from '../common/Notice'
import { refusalTitles } from '../common/text'
import { Impact, otherWarnings } from '../forecast/Impact'
import { Warnings } from '../forecast/Warnings'
import { PolicyImpact } from '../karmada/PolicyPanel'
import classes from '../map/map.module.css'
import { t } from './text'

/** Heads the impact that a write needs confirmation for. */
export function ConsentNotice({ grown, children }: { grown?: boolean; children?: ReactNode }) {
  return (
    <Notice tone="danger" title={grown ? t.grown : refusalTitles.NeedsConfirmation}>
      {grown && <div>{t.grownHint}</div>}
      <div className={classes.clause}>{children}</div>
    </Notice>
  )
}

/** What needs confirmation: of a workload or a node, or of a Karmada policy. */
export type Confirmation = Schemas['Confirmation'] | Schemas['PolicyImpact']

export function ConfirmationImpact({ confirmation }: { confirmation: Confirmation }) {
  if ('deleted' in confirmation) return <PolicyImpact impact={confirmation} />
  return (
    <>
      <Impact harm={confirmation} />
      <Warnings warnings={otherWarnings(confirmation)} />
    </>
  )
}

export function ConsentBox({ consent }: { consent: { asks: boolean; given: boolean; give: (on: boolean) => void } }) {
  return (
    consent.asks && (
      <Checkbox color="red" label={t.confirm} checked={consent.given} onChange={(event) => consent.give(event.target.checked)} />
    )
  )
}

interface StuckProps {
  checked: boolean
  disabled?: boolean
  /** The pods that would be deleted, where they are known. */
  pods?: string[]
  onChange: (on: boolean) => void
}

export function StuckPodsBox({ checked, disabled, pods = [], onChange }: StuckProps) {
  return (
    <Checkbox
      label={t.deleteStuckPods}
      description={pods.length > 0 ? t.deletesPods(pods) : t.deleteStuckPodsHint}
      checked={checked}
      disabled={disabled}
      onChange={(event) => onChange(event.target.checked)}
    />
  )
}
