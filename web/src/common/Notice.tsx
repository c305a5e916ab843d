import { Box } from '@mantine/core'
import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { Refusal } from '../api/refusal'
import classes from './common.module.css'
import type { Tone } from './Tag'
import { refusalTitles } from './text'

export const toneIcons = { neutral: Info, info: Info, good: CircleCheck, warn: TriangleAlert, danger: CircleAlert }

interface Props {
  tone: Tone
  icon?: LucideIcon
  title?: string
  action?: ReactNode
  children?: ReactNode
}

export function Notice({ tone, icon: Icon = toneIcons[tone], title, action, children }: Props) {
  return (
    <div className={classes.notice} data-tone={tone} role={tone === 'danger' ? 'alert' : 'note'}>
      <Icon size={16} />
      <div className={classes.noticeText}>
        {title && <strong>{title}</strong>}
        {children}
      </div>
      {action && (
        <Box my="auto" ml="auto">
          {action}
        </Box>
      )}
    </div>
  )
}

export function RefusalNotice({ refusal, action }: { refusal: Refusal | null | undefined; action?: ReactNode }) {
  return (
    refusal && (
      <Notice tone="danger" title={refusalTitles[refusal.reason]} action={action}>
        {refusal.message}
      </Notice>
    )
  )
}
