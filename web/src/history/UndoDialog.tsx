import { Stack, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { historyQuery, undoEdit } from '../api/object'
import { queryClient } from '../api/queryClient'
import type { Target } from '../api/types'
import { Dialog } from '../common/Dialog'
import { Notice, RefusalNotice } from '../common/Notice'
import { Loading } from '../common/states'
import { t as common } from '../common/text'
import { Diff } from '../editor/Diff'
import { Restarts } from '../editor/Restarts'
import { useWrite } from '../editor/useWrite'
import { Warnings } from '../editor/Warnings'
import { WriteFooter } from '../editor/WriteFooter'
import { t } from './text'

interface Props {
  target: Target
  entry: { id: string; summary: string }
  onClose: () => void
}

/** The undo is tied to the state that its dry run saw. */
async function dryRun(target: Target, id: string) {
  const { basis } = await queryClient.query({ ...historyQuery(target), staleTime: 0 })
  return { ...(await undoEdit(target, id, { basis, dryRun: true })), basis }
}

/** A dry run of the undo, and the button that makes it. */
export function UndoDialog({ target, entry, onClose }: Props) {
  const { data, error } = useQuery({
    queryKey: ['undo', target, entry.id],
    queryFn: () => dryRun(target, entry.id),
    gcTime: 0,
    staleTime: Infinity,
  })
  const write = useWrite(target, false, (options) => undoEdit(target, entry.id, { ...options, basis: data?.basis }), onClose)
  const changes = !!data?.changes.length
  return (
    <Dialog onClose={onClose} title={t.undoTitle(target.name)}>
      <Stack gap="sm">
        <Text size="sm" c="dimmed">
          {entry.summary}
        </Text>
        {!data && !error && <Loading rows={3} />}
        <RefusalNotice refusal={error} />
        {data && !changes && <Notice tone="neutral">{t.nothingToUndo}</Notice>}
        {data && changes && (
          <>
            <Diff changes={data.changes} />
            <Restarts target={target} restarts={data.restartsPods} />
            <Warnings warnings={data.warnings} />
          </>
        )}
        <WriteFooter
          write={write}
          label={t.undoIn(target.cluster)}
          cancelLabel={common.cancel}
          disabled={!changes}
          onCancel={onClose}
        />
      </Stack>
    </Dialog>
  )
}
