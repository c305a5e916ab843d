import { Stack } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useMemo } from 'react'
import { suggestionsQuery } from '../api/reads'
import { unlessOutage } from '../api/refusal'
import { PageHead } from '../common/PageHead'
import { useNodeGroups } from '../map/grouping'
import { hostnameKey } from '../rules/conditions'
import { useCluster } from '../shell/links'
import { AnswerPanel } from './AnswerPanel'
import { MapPanel } from './MapPanel'
import { picksNodes, useAsked } from './question'
import { QuestionForm } from './QuestionForm'
import { t } from './text'
import { useAnswer } from './useAnswer'
import classes from './whatif.module.css'

/** The label of the first view: the zone, or the hostname where there are not several zones. It is empty until that is known. */
function useFirstLabel() {
  const { data, error } = useQuery(suggestionsQuery(useCluster()))
  return !data && !unlessOutage(error) ? '' : (data?.topologyKeys.find(({ domains }) => domains > 1)?.key ?? hostnameKey)
}

export default function WhatIfPage() {
  const [asked, ask] = useAsked()
  const first = useFirstLabel()
  const each = asked.each || (picksNodes(asked) ? '' : first)
  const read = useAnswer({ ...asked, each }, picksNodes(asked) || !!each)
  const answer = read.data
  const groups = useNodeGroups()
  const nodeNames = useMemo(() => groups.data?.groups.flatMap((group) => group.nodes) ?? [], [groups.data])
  return (
    <Stack>
      <PageHead title={t.title} hint={t.hint} />
      <QuestionForm asked={asked} ask={ask} each={each} nodeNames={nodeNames} errors={read.error?.byField() ?? {}} />
      <div className={classes.columns}>
        <AnswerPanel asked={{ ...asked, each }} read={read} answer={answer} />
        {groups.error?.reason !== 'Forbidden' && (
          <MapPanel asked={asked} ask={ask} read={groups} nodeNames={nodeNames} answer={each ? undefined : answer} />
        )}
      </div>
    </Stack>
  )
}
