import { Button, Group, Loader, Stack, Text, Title } from '@mantine/core'
import { Lock, RefreshCw, SearchX } from 'lucide-react'
import type { Schemas } from '../api/types'
import { CopyButton } from '../common/CopyButton'
import { Listing } from '../common/Listing'
import { Notice } from '../common/Notice'
import { Panel } from '../common/Panel'
import { Awaiting, Blank } from '../common/states'
import { Headline } from '../forecast/Summary'
import { Warnings } from '../forecast/Warnings'
import { dateTime } from '../i18n'
import { Notes } from '../map/Notes'
import { Counts } from './Counts'
import { Grid } from './Grid'
import type { Asked } from './question'
import { Rows } from './Rows'
import { t } from './text'
import type { AnswerRead } from './useAnswer'
import { looks, outcomeOf } from './verdicts'

type Answer = Schemas['WhatIf']

/** The fields that show a refusal beside themselves. */
const inForm = /^(action|selector|nodes|each|add\[\d+\]\.(like|count))$/

export function AnswerPanel({ asked, read, answer }: { asked: Asked; read: AnswerRead; answer?: Answer }) {
  const { dataUpdatedAt, isPlaceholderData, isStale, isFetching } = read
  const time = answer && !isPlaceholderData && [t.asOf(dateTime(new Date(dataUpdatedAt).toISOString())), isStale && t.changed]
  const again = answer && (
    <Button
      variant="default"
      size="compact-sm"
      leftSection={isFetching ? <Loader size={13} /> : <RefreshCw size={13} />}
      aria-busy={isFetching || undefined}
      onClick={() => void read.refetch({ cancelRefetch: false })}
    >
      {t.askAgain}
    </Button>
  )
  return (
    <Panel
      title={(asked.each ? t.grid : t.answer)[asked.action === 'drain' ? 'drain' : 'lose']}
      hint={time ? time.filter(Boolean).join(' · ') : answer && t.working}
      action={again}
    >
      {answer ? <Answered asked={asked} answer={answer} /> : <Unanswered read={read} />}
    </Panel>
  )
}

function Unanswered({ read }: { read: AnswerRead }) {
  if (read.error?.fields.some(({ field }) => inForm.test(field)))
    return <Blank icon={SearchX} title={t.unanswered} hint={t.unansweredHint} />
  if (read.error) return <Awaiting read={read} />
  return (
    <Stack align="center" gap={6} py={56} role="status" aria-busy>
      <Loader size="sm" />
      <Text fw={600}>{t.working}</Text>
      <Text size="sm" c="dimmed">
        {t.workingHint}
      </Text>
    </Stack>
  )
}

function Answered({ asked, answer }: { asked: Asked; answer: Answer }) {
  const { summary, counts, groups, hidden, notes, warnings, assumptions, command } = answer
  return (
    <Stack gap="sm">
      <div role="status">
        <Headline tone={looks[outcomeOf(answer)].tone}>{summary}</Headline>
      </div>
      <Counts counts={counts} drain={asked.action === 'drain'} />
      <Warnings warnings={warnings} />
      {hidden > 0 && (
        <Notice tone="neutral" icon={Lock}>
          {t.hidden(hidden)}
        </Notice>
      )}
      {notes.map((note) => (
        <Notice key={note} tone="info">
          {note}
        </Notice>
      ))}
      {asked.each ? <Grid asked={asked} groups={groups} /> : <Rows answer={answer} />}
      <Notes title={t.assumptions} notes={assumptions} />
      {command && (
        <Stack gap={6}>
          <Group wrap="nowrap">
            <Title order={3}>{t.command}</Title>
            <CopyButton text={command} />
          </Group>
          <Listing label={t.command} lines={[{ text: command }]} />
        </Stack>
      )}
    </Stack>
  )
}
