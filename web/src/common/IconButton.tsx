import { ActionIcon } from '@mantine/core'
import type { LucideIcon } from 'lucide-react'

/** The props of a button that should not draw the eye. */
export const quiet = { variant: 'subtle', color: 'gray', c: 'dimmed' } as const

interface Props {
  icon: LucideIcon
  label: string
  /** It ignores clicks for the moment, but keeps the keyboard's focus. */
  busy?: boolean
  onClick: () => void
}

export function IconButton({ icon: Icon, label, busy, onClick }: Props) {
  return (
    <ActionIcon {...quiet} aria-label={label} title={label} aria-disabled={busy} onClick={busy ? undefined : onClick}>
      <Icon size={15} />
    </ActionIcon>
  )
}
