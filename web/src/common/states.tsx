import { Button, Skeleton, Stack, Text } from '@mantine/core'
import { CircleAlert, CloudOff, Lock, type LucideIcon, SearchX } from 'lucide-react'
import type { ReactNode } from 'react'
import { isFailing } from '../api/recovery'
import type { Refusal } from '../api/refusal'
import classes from './common.module.css'
import type { Tone } from './Tag'
import { refusalTitles, t } from './text'
import { useHeld } from './useHeld'

interface BlankProps {
  icon: LucideIcon
  tone?: Tone
  title: string
  hint?: string
  children?: ReactNode
}

/** Stands where content would be, and says why there is none. */
export function Blank({ icon: Icon, tone = 'neutral', title, hint, children }: BlankProps) {
  return (
    <Stack align="center" gap={6} py={44} px="md" ta="center" role="status">
      <div className={classes.emblem} data-tone={tone}>
        <Icon size={22} />
      </div>
      <Text fw={600} mt={6}>
        {title}
      </Text>
      <Text size="sm" c="dimmed" maw={520} mb={6}>
        {hint}
      </Text>
      {children}
    </Stack>
  )
}

const looks: Partial<Record<Refusal['reason'], [LucideIcon, Tone]>> = {
  Forbidden: [Lock, 'neutral'],
  Unreachable: [CloudOff, 'danger'],
  ClusterUnavailable: [CloudOff, 'danger'],
  ClusterNotFound: [SearchX, 'neutral'],
  KindNotFound: [SearchX, 'neutral'],
  NotFound: [SearchX, 'neutral'],
}

interface Read {
  error: Refusal | null
  errorUpdatedAt: number
  dataUpdatedAt: number
  isFetching: boolean
  refetch: () => unknown
}

/** What to show for a read that has no data: its refusal, or else that it is on its way. */
export function Awaiting({ read, rows }: { read: Read; rows?: number }) {
  // A read forgets its error while it is tried again.
  const error = useHeld(read.error, read.isFetching && isFailing(read))
  if (!error) return <Loading rows={rows} />
  const [icon, tone] = looks[error.reason] ?? [CircleAlert, 'danger']
  return (
    <Blank icon={icon} tone={tone} title={refusalTitles[error.reason]} hint={error.message}>
      <Button variant="default" size="xs" loading={read.isFetching} onClick={() => void read.refetch()}>
        {t.retry}
      </Button>
    </Blank>
  )
}

export function Loading({ rows = 5 }: { rows?: number }) {
  return (
    <Stack gap="sm" p="md" role="status" aria-busy aria-label={t.loading}>
      {Array.from({ length: rows }, (_, i) => (
        <Skeleton key={i} height={26} />
      ))}
    </Stack>
  )
}
