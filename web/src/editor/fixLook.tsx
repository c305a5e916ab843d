import type { ButtonProps } from '@mantine/core'
import { Wrench } from 'lucide-react'

/** The props of a button that takes a fix. */
export const fixLook = (best?: boolean): ButtonProps => ({
  size: 'compact-xs',
  flex: 'none',
  variant: best ? 'filled' : 'default',
  leftSection: <Wrench size={12} />,
})
