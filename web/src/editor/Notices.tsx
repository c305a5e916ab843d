import { Button, Stack } from '@mantine/core'
import { Eye, GitMerge, Lock } from 'lucide-react'
import type { Scheduling } from '../api/types'
import { Notice, RefusalNotice } from '../common/Notice'
import { refusalTitles } from '../common/text'
import { EditList } from '../rules/EditList'
import { lockOf, refusalToWrite, useEditor } from './context'
import { ManagerNotice } from './ManagerNotice'
import { t } from './text'

/** What to know before editing, and what stands in the draft's way. */
export function Notices({ tab }: { tab: string }) {
  const { target, scheduling, draft } = useEditor()
  const unwritable = refusalToWrite(scheduling)
  const blamed = draft.refusal?.fields.map(({ edit }) => draft.edits[edit ?? -1]?.section)
  const shownBesideField = tab === 'rollout' && blamed?.includes('rollout')
  return (
    <>
      {draft.conflict && <ConflictNotice />}
      {draft.refusal && draft.edits.length > 0 && !shownBesideField && (
        <Stack gap={6}>
          <RefusalNotice refusal={draft.refusal} />
          <EditList edits={draft.edits} onDrop={(index) => draft.set(draft.edits.toSpliced(index, 1))} />
        </Stack>
      )}
      {unwritable && (
        <Notice tone="neutral" icon={Eye} title={t.readOnly}>
          {unwritable.msg}
        </Notice>
      )}
      {locksOf(scheduling).map(({ reason, msg }) => (
        <Notice key={msg} tone="neutral" icon={Lock} title={refusalTitles[reason]}>
          {msg}
        </Notice>
      ))}
      {scheduling.managedBy && <ManagerNotice manager={scheduling.managedBy} target={target} />}
    </>
  )
}

function locksOf(scheduling: Scheduling) {
  const locks = Object.keys(scheduling.whyNot).flatMap((section) => lockOf(scheduling, section) ?? [])
  return [...new Map(locks.map((lock) => [lock.msg, lock])).values()]
}

export function ConflictNotice({ onRebase }: { onRebase?: () => void }) {
  const { draft } = useEditor()
  const rebase = () => {
    draft.rebase()
    onRebase?.()
  }
  return (
    <Notice tone="danger" icon={GitMerge} title={t.conflict}>
      <div>{t.conflictHint}</div>
      <Button size="xs" variant="default" mt="xs" onClick={rebase}>
        {t.rebase}
      </Button>
    </Notice>
  )
}
