import { Button, Group, Loader, Stack, Text, Title } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Lock, RefreshCw, SearchX } from 'lucide-react'
import { clustersQuery } from '../api/reads'
import { isFailing } from '../api/recovery'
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
import { useCluster } from '../shell/links'
import { Counts } from './Counts'
import { Grid } from './Grid'
import { NoteLines } from './NoteLines'
import type { Asked } from './question'
import { Rows } from './Rows'
import { t } from './text'
import type { AnswerRead } from './useAnswer'
import { looks, outcomeOf, tallyGroups, tallyWorkloads } from './verdicts'

type Answer = Schemas['WhatIf']

/** The fields that show a refusal beside themselves. */
const inForm = /^(action|selector|nodes|each|add\[\d+\]\.(like|count))$/

/** A cluster that was read from files has a time of its own. */
function ageOf({ dataUpdatedAt, isPlaceholderData, isStale, isError }: AnswerRead, frozenAt?: string) {
  if (isPlaceholderData) return t.working
  const asOf = t.asOf(dateTime(frozenAt ?? new Date(dataUpdatedAt).toISOString()))
  return isStale && !isError ? `${asOf} · ${t.changed}` : asOf
}

export function AnswerPanel({ asked, read, answer }: { asked: Asked; read: AnswerRead; answer?: Answer }) {
  const { isFetching } = read
  const cluster = useCluster()
  const frozenAt = useQuery(clustersQuery).data?.find(({ name }) => name === cluster)?.asOf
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
      hint={answer && ageOf(read, frozenAt)}
      action={again}
    >
      <div aria-live="polite">
        {answer ? <Headline tone={looks[outcomeOf(answer)].tone}>{answer.summary}</Headline> : <Unanswered read={read} />}
      </div>
      {answer && <Details asked={asked} answer={answer} />}
    </Panel>
  )
}

function Unanswered({ read }: { read: AnswerRead }) {
  if (read.error?.fields.some(({ field }) => inForm.test(field)))
    return <Blank icon={SearchX} title={t.unanswered} hint={t.unansweredHint} />
  if (isFailing(read)) return <Awaiting read={read} />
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

function Details({ asked, answer }: { asked: Asked; answer: Answer }) {
  const { counts, groups, nodeCount, displaced, pending, hidden, notes, warnings, assumptions, command } = answer
  const drain = asked.action === 'drain'
  return (
    <Stack gap="sm" mt="sm">
      {asked.each ? (
        <Counts label={t.groupCounts(asked.each)} tally={tallyGroups(groups)} drain={drain} ofNodes />
      ) : (
        <Counts label={t.extent(nodeCount, displaced, pending)} tally={tallyWorkloads(counts)} drain={drain} />
      )}
      <Warnings warnings={warnings.filter(({ code }) => code !== 'WorkloadsHidden' || hidden === 0)} />
      {hidden > 0 && (
        <Notice tone="neutral" icon={Lock}>
          {t.hidden(hidden)}
        </Notice>
      )}
      <NoteLines notes={notes} />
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
