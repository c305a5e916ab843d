import { Stack, Title } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Eye } from 'lucide-react'
import { editObject, type Preview, previewQuery } from '../api/object'
import { Dialog } from '../common/Dialog'
import { Notice, RefusalNotice } from '../common/Notice'
import { Loading } from '../common/states'
import { PolicyImpact } from '../karmada/PolicyPanel'
import { Figures } from '../map/Figures'
import { Impact, otherWarnings } from '../nodes/Impact'
import { EditList } from '../rules/EditList'
import { refusalToWrite, useEditor } from './context'
import { Diff } from './Diff'
import { ConflictNotice } from './Notices'
import { Restarts } from './Restarts'
import { t } from './text'
import { useWrite } from './useWrite'
import { Warnings } from './Warnings'
import { WriteFooter } from './WriteFooter'

/** The draft after a dry run on the cluster, and the one button that applies it. */
export default function ReviewDialog({ onClose }: { onClose: () => void }) {
  const { target, subject, template, scheduling, draft } = useEditor()
  const { edits, basis } = draft
  const unwritable = refusalToWrite(scheduling)
  // Its key is not among the live ones: a dry run for each change in a busy cluster would be too many.
  const options = previewQuery({ ...subject, edits }, !!unwritable)
  const { data, error } = useQuery({ ...options, queryKey: ['review', ...options.queryKey], gcTime: 0 })
  const write = useWrite(
    target,
    !!data?.needsConfirmation,
    (options) => editObject(target, edits, { ...options, basis }),
    () => draft.set([]),
  )
  const conflict = draft.conflict && !write.isPending
  return (
    <Dialog onClose={onClose} title={t.reviewTitle(target.name)}>
      <Stack gap="sm">
        <Title order={3}>{t.yourEdits}</Title>
        <EditList edits={edits} showTemplates={!!template} onDrop={(index) => draft.set(edits.toSpliced(index, 1))} />
        {data ? <Consequences preview={data} /> : !error && <Loading rows={3} />}
        <RefusalNotice refusal={error} />
        {conflict && <ConflictNotice onRebase={write.reset} />}
        {unwritable && (
          <Notice tone="neutral" icon={Eye}>
            {unwritable.msg}
          </Notice>
        )}
        <WriteFooter
          write={write}
          label={t.apply(target.cluster)}
          cancelLabel={t.back}
          disabled={!data?.changed || conflict || !!unwritable}
          hideRefusal={conflict}
          onCancel={onClose}
        />
      </Stack>
    </Dialog>
  )
}

function Consequences({ preview }: { preview: Preview }) {
  if (!preview.changed) return <Notice tone="neutral">{t.noChange}</Notice>
  return (
    <>
      <Title order={3}>{t.whatChanges}</Title>
      <Diff changes={preview.changes} />
      <Figures preview={preview} />
      <Restarts restarts={preview.restartsPods} rollout={preview.rollout} />
      <Warnings warnings={otherWarnings(preview)} remedies={preview.remedies} />
      <Impact impact={preview} />
      {preview.members && <PolicyImpact impact={preview.members} />}
    </>
  )
}
