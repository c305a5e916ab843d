import { Stack, Title } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Eye } from 'lucide-react'
import { useState } from 'react'
import { editObject, isOutdated, type Preview, previewQuery } from '../api/object'
import { unlessOutage } from '../api/refusal'
import { Dialog } from '../common/Dialog'
import { Notice, RefusalNotice } from '../common/Notice'
import { Loading } from '../common/states'
import { Fixes } from '../forecast/Fixes'
import { Impact, otherWarnings } from '../forecast/Impact'
import { offersOf } from '../forecast/offers'
import { RolloutForecast } from '../forecast/RolloutForecast'
import { Summary } from '../forecast/Summary'
import { hasWarning, Warnings } from '../forecast/Warnings'
import { PolicyImpact } from '../karmada/PolicyPanel'
import { Figures } from '../map/Figures'
import { StuckPodsBox } from './Consent'
import { refusalToWrite, useEditor } from './context'
import { Diff } from './Diff'
import { DraftRows } from './DraftRows'
import { RebaseNotice } from './RebaseNotice'
import { Restarts } from './Restarts'
import { t } from './text'
import { useWrite } from './useWrite'
import { WriteFooter } from './WriteFooter'

/** The draft after a dry run on the cluster, and the one button that applies it. */
export default function ReviewDialog({ onClose }: { onClose: () => void }) {
  const { target, subject, scheduling, draft } = useEditor()
  const { edits, basis, deleteStuckPods } = draft
  const unwritable = refusalToWrite(scheduling)
  // Its key is not among the live ones: a dry run for each change in a busy cluster would be too many.
  const options = previewQuery({ ...subject, basis, edits, deleteStuckPods }, !!unwritable)
  const conflicting = draft.conflicts.length > 0
  const ready = draft.current && !conflicting
  const review = useQuery({ ...options, queryKey: ['review', ...options.queryKey], gcTime: 0, enabled: ready })
  const data = ready ? review.data : undefined
  const error = isOutdated(review.error) || !draft.current ? draft.refusal : unlessOutage(review.error)
  const [sentOn, setSentOn] = useState(basis)
  const write = useWrite(
    target,
    data,
    (options) => {
      setSentOn(basis)
      return editObject(target, edits, { ...options, basis, deleteStuckPods: deleteStuckPods || undefined })
    },
    () => draft.set({}),
  )
  // The draft must stay as it was sent until the write is answered.
  const close = () => !write.isPending && onClose()
  return (
    <Dialog onClose={close} title={t.reviewTitle(target.name)}>
      <Stack gap="sm">
        <RebaseNotice />
        {data && !write.consent.refused && (
          <>
            <Summary preview={data} />
            <Fixes fixes={data.fixes} />
          </>
        )}
        <DraftRows busy={write.isPending} />
        {data ? (
          <Consequences preview={data} outdated={!!write.consent.refused} />
        ) : (
          !error && !conflicting && <Loading rows={3} />
        )}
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
          disabled={!data || !(data.changed || deleteStuckPods) || !!unwritable}
          hideRefusal={write.error?.reason === 'Conflict' && basis !== sentOn} // it has been rebased since
          onCancel={close}
        >
          {(deleteStuckPods || hasWarning(data?.warnings, 'PodMustBeDeleted')) && (
            <StuckPodsBox
              checked={deleteStuckPods}
              disabled={write.isPending}
              pods={data?.stuckPods?.kept}
              onChange={draft.setDeleteStuckPods}
            />
          )}
        </WriteFooter>
      </Stack>
    </Dialog>
  )
}

/** An outdated forecast gives way to the one that the write was refused for. */
function Consequences({ preview, outdated }: { preview: Preview; outdated: boolean }) {
  const { target, draft } = useEditor()
  if (!preview.changed && !draft.deleteStuckPods) return <Notice tone="neutral">{t.noChange}</Notice>
  const { remedies } = offersOf(preview)
  return (
    <>
      {preview.changed && (
        <>
          <Title order={3}>{t.whatChanges}</Title>
          <Diff changes={preview.changes} />
          <Restarts target={target} restarts={preview.restartsPods} rollout={preview.rollout} />
        </>
      )}
      {!outdated && (
        <>
          <Figures preview={preview} />
          <RolloutForecast preview={preview} />
          <Impact harm={preview} />
          <Warnings warnings={otherWarnings(preview)} remedies={remedies} />
          {preview.members && <PolicyImpact impact={preview.members} />}
        </>
      )}
    </>
  )
}
