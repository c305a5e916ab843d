import { Button, Group, Stack } from '@mantine/core'
import { Eye, Lock, Pencil } from 'lucide-react'
import { Link } from 'react-router'
import type { Scheduling } from '../api/types'
import { Notice, RefusalNotice } from '../common/Notice'
import { refusalTitles } from '../common/text'
import { EditList } from '../rules/EditList'
import { objectLink } from '../shell/links'
import { BroughtFixNotice } from './BroughtFixNotice'
import { lockOf, refusalToWrite, useEditor } from './context'
import { without } from './draft'
import { ManagerNotice } from './ManagerNotice'
import { RebaseNotice } from './RebaseNotice'
import { t } from './text'

/** What to know before editing, and what stands in the draft's way. */
export function Notices({ tab }: { tab: string }) {
  const { target, scheduling, draft, form } = useEditor()
  const unwritable = refusalToWrite(scheduling)
  const refused = draft.refused.flatMap((index) => draft.value.edits?.[index] ?? [])
  const shownBesideField = tab === 'rollout' && refused.some(({ section }) => section === 'rollout')
  return (
    <>
      <BroughtFixNotice />
      {form && (tab !== 'rules' || !(form.section in scheduling.editable)) && <OpenFormNotice />}
      <RebaseNotice />
      {draft.refusal && draft.size > 0 && !shownBesideField && (
        <Stack gap={6}>
          <RefusalNotice refusal={draft.refusal} />
          <EditList edits={refused} onDrop={(i) => draft.set(without(draft.value, draft.refused.slice(i, i + 1)))} />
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

/** Says that a form waits where it cannot be seen. */
function OpenFormNotice() {
  const { target, setForm } = useEditor()
  const actions = (
    <Group gap="xs">
      <Button size="xs" variant="default" onClick={() => setForm(undefined)}>
        {t.dropForm}
      </Button>
      <Button size="xs" component={Link} to={objectLink(target, 'rules')}>
        {t.backToForm}
      </Button>
    </Group>
  )
  return (
    <Notice tone="info" icon={Pencil} action={actions}>
      {t.formOpen}
    </Notice>
  )
}
