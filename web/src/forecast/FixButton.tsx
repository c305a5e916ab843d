import { Button, Group, Stack } from '@mantine/core'
import { hashKey, useMutation, useQuery } from '@tanstack/react-query'
import { Check } from 'lucide-react'
import { useId } from 'react'
import { draftQuery } from '../api/object'
import { unlessOutage } from '../api/refusal'
import { RefusalNotice } from '../common/Notice'
import { Tag } from '../common/Tag'
import { lockOf, useEditor } from '../editor/context'
import { fixLook } from '../editor/fixLook'
import { t } from '../editor/text'
import { EditSentence } from '../rules/Sentence'
import type { Offer } from './offers'

interface Props extends Offer {
  /** The server's words for the edits. */
  advice?: string
  best?: boolean
  /** It is a fix of the stored rules, so the draft may hold it already, or not go with it. */
  stored?: boolean
  onTaken?: () => void
}

/** Edits that the server suggests, one click from the draft. */
export function FixButton({ edits, deleteStuckPods, advice, best, stored, onTaken }: Props) {
  const { target, scheduling, draft, frozen, scoped, withEdits } = useEditor()
  const hasEdits = edits.length > 0
  const take = useMutation({
    async mutationFn() {
      if (hasEdits) await draft.propose(withEdits(edits))
      if (deleteStuckPods) draft.setDeleteStuckPods(true)
    },
    onSuccess: onTaken,
  })
  const offered = (hasEdits || !!deleteStuckPods) && !edits.some(({ section }) => lockOf(scheduling, section))
  // The server rewrites a draft's edits, so a fix is in the draft if its rewritten edits are, or if adding it makes no difference.
  const asking = !!stored && offered && draft.current && draft.size > 0
  const alone = useQuery({ ...draftQuery(target, { edits: scoped(edits) }), enabled: asking })
  const held = new Set(draft.edits.map((edit) => hashKey([edit])))
  const included = !!alone.data?.edits.length && alone.data.edits.every((edit) => held.has(hashKey([edit])))
  const trial = useQuery({ ...draftQuery(target, withEdits(edits)), enabled: asking && !alone.isPending && !included })
  const unchanged = !!trial.data && hashKey(trial.data.edits) === hashKey(draft.edits)
  const drafted = !hasEdits || (!!stored && draft.size > 0 && (included || unchanged))
  const taken = drafted && (!deleteStuckPods || draft.deleteStuckPods)
  const id = useId()
  if (!offered && !advice) return null
  return (
    <Stack gap={4} mt={6}>
      <Group gap={6}>
        <Stack gap={2} fz="sm" flex="1 1 220px" miw={0} id={id}>
          {advice ?? edits.map((edit, i) => <EditSentence key={i} edit={edit} />)}
        </Stack>
        {offered && taken && (
          <Tag tone="good" icon={Check} style={{ flex: 'none' }}>
            {t.inDraft}
          </Tag>
        )}
        {offered && !taken && (
          <Button
            {...fixLook(best)}
            aria-describedby={id}
            disabled={frozen || !!unlessOutage(trial.error)}
            onClick={() => take.mutate()}
          >
            {t.addToDraft}
          </Button>
        )}
      </Group>
      <RefusalNotice refusal={take.error} />
    </Stack>
  )
}
