import { Stack, Text } from '@mantine/core'
import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { useState } from 'react'
import { historyQuery, undoEdit } from '../api/object'
import { queryClient } from '../api/queryClient'
import { unlessOutage } from '../api/refusal'
import type { Target } from '../api/types'
import { Dialog } from '../common/Dialog'
import { Notice, RefusalNotice } from '../common/Notice'
import { Loading } from '../common/states'
import { t as common } from '../common/text'
import { ConfirmationImpact, StuckPodsBox } from '../editor/Consent'
import { Diff } from '../editor/Diff'
import { Restarts } from '../editor/Restarts'
import { useWrite } from '../editor/useWrite'
import { WriteFooter } from '../editor/WriteFooter'
import { hasWarning, Warnings } from '../forecast/Warnings'
import { t } from './text'

interface Props {
  target: Target
  entry: { id: string; title: string }
  onClose: () => void
}

/** The undo is tied to the state that its dry run saw. */
async function dryRun(target: Target, id: string, deleteStuckPods?: true) {
  const { basis } = await queryClient.query({ ...historyQuery(target), staleTime: 0 })
  return { ...(await undoEdit(target, id, { basis, deleteStuckPods, dryRun: true })), basis }
}

/** A dry run of the undo, and the button that makes it. */
export function UndoDialog({ target, entry, onClose }: Props) {
  const [deleteStuckPods, setDeleteStuckPods] = useState<true>()
  const {
    data,
    error: failure,
    isPlaceholderData,
  } = useQuery({
    queryKey: ['undo', target, entry.id, deleteStuckPods],
    queryFn: () => dryRun(target, entry.id, deleteStuckPods),
    placeholderData: keepPreviousData,
    gcTime: 0,
    staleTime: Infinity,
  })
  const error = unlessOutage(failure)
  const write = useWrite(
    target,
    data,
    (options) => undoEdit(target, entry.id, { ...options, basis: data?.basis, deleteStuckPods }),
    onClose,
  )
  const changes = !!data?.changes.length
  return (
    <Dialog onClose={onClose} title={t.undoTitle(target.name)}>
      <Stack gap="sm">
        <Text size="sm" c="dimmed">
          {entry.title}
        </Text>
        {!data && !error && <Loading rows={3} />}
        <RefusalNotice refusal={error} />
        {data && !changes && <Notice tone="neutral">{t.nothingToUndo}</Notice>}
        {data && changes && (
          <>
            <Diff changes={data.changes} />
            <Restarts target={target} restarts={data.restartsPods} />
            {!write.consent.refused &&
              (data.confirmation ? (
                <ConfirmationImpact confirmation={{ ...data.confirmation, warnings: data.warnings }} />
              ) : (
                <Warnings warnings={data.warnings} />
              ))}
          </>
        )}
        <WriteFooter
          write={write}
          label={t.undoIn(target.cluster)}
          cancelLabel={common.cancel}
          disabled={!changes || isPlaceholderData}
          onCancel={onClose}
        >
          {(deleteStuckPods ?? (isPlaceholderData || hasWarning(data?.warnings, 'PodMustBeDeleted'))) && (
            <StuckPodsBox
              checked={!!deleteStuckPods}
              disabled={write.isPending}
              pods={data?.stuckPods?.kept}
              onChange={(on) => setDeleteStuckPods(on || undefined)}
            />
          )}
        </WriteFooter>
      </Stack>
    </Dialog>
  )
}
