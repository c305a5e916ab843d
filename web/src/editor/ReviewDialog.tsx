import { Stack, Title } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Eye } from 'lucide-react'
import { useState } from 'react'
import { editObject, isOutdated, type Preview, previewQuery } from '../api/object'
import { Dialog } from '../common/Dialog'
import { Notice, RefusalNotice } from '../common/Notice'
import { Loading } from '../common/states'
import { PolicyImpact } from '../karmada/PolicyPanel'
import { Figures } from '../map/Figures'
import { Impact, otherWarnings } from '../nodes/Impact'
import { refusalToWrite, useEditor } from './context'
import { Diff } from './Diff'
import { DraftRows } from './DraftRows'
import { RebaseNotice } from './RebaseNotice'
import { Restarts } from './Restarts'
import { t } from './text'
import { useWrite } from './useWrite'
import { Warnings } from './Warnings'
import { WriteFooter } from './WriteFooter'

/** The draft after a dry run on the cluster, and the one button that applies it. */
export default function ReviewDialog({ onClose }: { onClose: () => void }) {
  const { target, subject, scheduling, draft } = useEditor()
  const { edits, basis } = draft
  const unwritable = refusalToWrite(scheduling)
  // Its key is not among the live ones: a dry run for each change in a busy cluster would be too many.
  const options = previewQuery({ ...subject, basis, edits }, !!unwritable)
  const conflicting = draft.conflicts.length > 0
  const ready = draft.current && !conflicting
  const review = useQuery({ ...options, queryKey: ['review', ...options.queryKey], gcTime: 0, enabled: ready })
  const data = ready ? review.data : undefined
  const error = isOutdated(review.error) || !draft.current ? draft.refusal : review.error
  const [sentOn, setSentOn] = useState(basis)
  const write = useWrite(
    target,
    !!data?.needsConfirmation,
    (options) => {
      setSentOn(basis)
      return editObject(target, edits, { ...options, basis })
    },
    () => draft.set({}),
  )
  // The draft must stay as it was sent until the write is answered.
  const close = () => !write.isPending && onClose()
  return (
    <Dialog onClose={close} title={t.reviewTitle(target.name)}>
      <Stack gap="sm">
        <RebaseNotice />
        <DraftRows busy={write.isPending} />
        {data ? <Consequences preview={data} /> : !error && !conflicting && <Loading rows={3} />}
        <RefusalNotice refusal={error} />
        {unwritable && (
          <Notice tone="neutral" icon={Eye}>
            {unwritable.msg}
          </Notice>
        )}
        <WriteFooter
          write={write}
          label={t.apply(target.cluster)}
          cancelLabel={t.back}
          disabled={!data?.changed || !!unwritable}
          hideRefusal={write.error?.reason === 'Conflict' && basis !== sentOn} // it has been rebased since
          onCancel={close}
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
