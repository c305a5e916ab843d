import { Button, Group, Stack, Text } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { Check, Wrench } from 'lucide-react'
import { useId } from 'react'
import type { Edit } from '../api/types'
import { RefusalNotice } from '../common/Notice'
import { Tag } from '../common/Tag'
import { EditSentence } from '../rules/Sentence'
import { lockOf, useEditor } from './context'
import { contains } from './draft'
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
  const { scheduling, draft, form, scoped } = useEditor()
  const take = useMutation({ mutationFn: () => draft.propose([...draft.edits, ...scoped(fix)]) })
  const id = useId()
  if (fix.length === 0 || fix.some(({ section }) => lockOf(scheduling, section))) return null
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
        {contains(draft.edits, scoped(fix)) ? (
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
            disabled={!!form}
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
