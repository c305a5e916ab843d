import { Button, Group, Stack, Text } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { useState } from 'react'
import { api, dataOf } from '../api/client'
import type { Schemas } from '../api/types'
import { RefusalNotice } from '../common/Notice'
import { PageHead } from '../common/PageHead'
import { useStored } from '../common/useStored'
import { queryOf } from '../workloads/filter'
import { EditsPanel } from './EditsPanel'
import { useJob } from './job'
import { JobPanel } from './JobPanel'
import { PlanPanel } from './PlanPanel'
import { emptySetup, setupKey } from './setup'
import { TargetsPanel, useChoice } from './TargetsPanel'
import { t } from './text'

export default function BulkPage() {
  const job = useJob()
  return (
    <Stack>
      <PageHead title={t.title} hint={t.hint} />
      {job ? <JobPanel job={job} /> : <Planning />}
    </Stack>
  )
}

function Planning() {
  const [setup, setSetup] = useStored(setupKey, emptySetup)
  const [everyTemplate, setEveryTemplate] = useState(true)
  const { clusters, filter } = useChoice()
  const edits = setup.edits.map((edit) => (everyTemplate ? { ...edit, template: '*' } : edit))
  const request = { edits, ...(setup.ticked.length > 0 ? { targets: setup.ticked } : { clusters, ...queryOf(filter) }) }
  const plan = useMutation({ mutationFn: (body: Schemas['BulkPlanRequest']) => dataOf(api.POST('/k8s/bulk/plan', { body })) })
  // A plan is shown only while it is of what the form says.
  const fresh = JSON.stringify(plan.variables) === JSON.stringify(request)
  return (
    <>
      <TargetsPanel ticked={setup.ticked} onUntick={() => setSetup({ ...setup, ticked: [] })} />
      <EditsPanel
        edits={setup.edits}
        onChange={(next) => setSetup({ ...setup, edits: next })}
        everyTemplate={everyTemplate}
        onEveryTemplate={setEveryTemplate}
      />
      <Group>
        <Button
          variant={fresh && plan.data ? 'default' : 'filled'}
          disabled={edits.length === 0 || clusters.length === 0}
          loading={fresh && plan.isPending}
          onClick={() => plan.mutate(request)}
        >
          {t.makePlan}
        </Button>
        <Text size="xs" c="dimmed">
          {t.planHint}
        </Text>
      </Group>
      {fresh && <RefusalNotice refusal={plan.error} />}
      {fresh && plan.data && <PlanPanel key={plan.data.batch} plan={plan.data} edits={edits} />}
    </>
  )
}
