import { CircleCheck, CirclePause, RefreshCw, Undo2 } from 'lucide-react'
import type { Schemas } from '../api/types'
import { t } from './text'

export type BatchSummary = Schemas['BatchSummary']

export type Batch = Schemas['Batch']

/** While its job is followed, a batch also has the wave that it is in. */
export type FollowedBatch = Batch & { progress?: { wave: number; waves: number } }

export const isOpen = ({ state }: BatchSummary) => state === 'running' || state === 'incomplete'

const looks = {
  running: { icon: RefreshCw, tone: 'info', color: undefined },
  done: { icon: CircleCheck, tone: 'good', color: 'teal' },
  incomplete: { icon: CirclePause, tone: 'danger', color: 'orange' },
  undone: { icon: Undo2, tone: 'neutral', color: 'gray' },
} as const

export const lookOf = ({ state, action }: BatchSummary) => ({ ...looks[state], title: t.states[action][state] })
