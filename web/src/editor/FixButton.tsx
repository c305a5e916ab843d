import { Button, Group, Stack, Text } from '@mantine/core'
import { hashKey, useMutation, useQuery } from '@tanstack/react-query'
import { Check, Wrench } from 'lucide-react'
import { useId } from 'react'
import { draftQuery } from '../api/object'
import type { Edit } from '../api/types'
import { RefusalNotice } from '../common/Notice'
import { Tag } from '../common/Tag'
import { EditSentence } from '../rules/Sentence'
import { lockOf, useEditor } from './context'
import { t } from './text'

interface Props {
  fix: Edit[]
  /** The server's words for the edits. */
  advice?: string
  /** What the edits would come to. */
  outcome?: string
  advised?: boolean
}

/** Edits that the server suggests, one click from the draft. */
export function FixButton({ fix, advice, outcome, advised = !!advice }: Props) {
  const { target, scheduling, draft, frozen, withEdits } = useEditor()
  const take = useMutation({ mutationFn: () => draft.propose(withEdits(fix)) })
  const offered = fix.length > 0 && !fix.some(({ section }) => lockOf(scheduling, section))
  // The server rewrites a draft's edits, so a fix is in the draft if adding it makes no difference.
  const trial = useQuery({ ...draftQuery(target, withEdits(fix)), enabled: offered && draft.current && draft.size > 0 })
  const taken = draft.size > 0 && !!trial.data && hashKey(trial.data.edits) === hashKey(draft.edits)
  const id = useId()
  if (!offered) return null
  return (
    <Stack gap={4} mt={6}>
      <Group gap="xs" wrap="nowrap" justify="space-between">
        <Stack gap={2} fz="sm" id={id}>
          {advice ? <b>{advice}</b> : fix.map((edit, i) => <EditSentence key={i} edit={edit} />)}
          {outcome && (
            <Text size="xs" c={advised ? 'var(--good)' : 'dimmed'} fw={advised ? 600 : undefined}>
              {outcome}
            </Text>
          )}
        </Stack>
        {taken ? (
          <Tag tone="good" icon={Check}>
            {t.inDraft}
          </Tag>
        ) : (
          <Button
            size="compact-xs"
            flex="none"
            variant={advised ? 'filled' : 'default'}
            leftSection={<Wrench size={12} />}
            aria-describedby={id}
            disabled={frozen}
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
