import { Button, Group, Stack, Text } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import type { Schemas } from '../api/types'
import { RefusalNotice } from '../common/Notice'
import { PageHead } from '../common/PageHead'
import { queryOf } from '../workloads/filter'
import { EditsPanel } from './EditsPanel'
import { areNodes, makePlan } from './job'
import { PlanPanel } from './PlanPanel'
import { TargetsPanel } from './TargetsPanel'
import { t } from './text'
import { useSetup } from './useSetup'

export default function BulkPage() {
  const { setup, begun, change, clear } = useSetup()
  const { clusters, filter, ticked, everyTemplate } = setup
  const nodes = areNodes(ticked)
  const edits = setup.edits.map((edit) => (everyTemplate && !nodes ? { ...edit, template: '*' } : edit))
  const request = { edits, ...(ticked.length > 0 ? { targets: ticked } : { clusters, ...queryOf(filter) }) }
  const plan = useMutation({ mutationFn: (body: Schemas['BulkPlanRequest']) => makePlan(body) })
  // A plan is shown only while it is of what the form says.
  const fresh = JSON.stringify(plan.variables) === JSON.stringify(request)
  return (
    <Stack>
      <PageHead title={t.title} hint={t.hint}>
        {begun && (
          <Button variant="default" flex="none" onClick={clear}>
            {t.startOver}
          </Button>
        )}
      </PageHead>
      <TargetsPanel setup={setup} change={change} />
      <EditsPanel
        nodes={nodes}
        edits={setup.edits}
        onChange={(next) => change(() => ({ edits: next }))}
        everyTemplate={everyTemplate}
        onEveryTemplate={(every) => change(() => ({ everyTemplate: every }))}
      />
      <Group>
        <Button
          variant={fresh && plan.data ? 'default' : 'filled'}
          disabled={edits.length === 0 || (ticked.length === 0 && clusters.length === 0)}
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
      {fresh && plan.data && (
        <PlanPanel
          key={plan.data.batch}
          title={t.plan}
          plan={plan.data}
          edits={edits}
          excluded={setup.excluded}
          onExclude={(excluded) => change(() => ({ excluded }))}
          onStarted={clear}
        />
      )}
    </Stack>
  )
}
