import { Button, Checkbox, Group, Stack, Text, TextInput } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { useState } from 'react'
import type { Schemas } from '../api/types'
import common from '../common/common.module.css'
import { Literal } from '../common/Literal'
import { Notice, RefusalNotice } from '../common/Notice'
import { Warnings } from '../forecast/Warnings'
import rules from '../rules/rules.module.css'
import { fullName } from './queries'
import { RenameSteps } from './RenameSteps'
import { t } from './text'

type Request = Schemas['RenameRequest']

interface Props {
  dryRun: (request: Request) => Promise<Schemas['Rename']>
  onStart: (request: Request) => void
}

/** The new name, its dry run, and the button that starts the rename. */
export function RenamePlan({ dryRun, onStart }: Props) {
  const [request, setRequest] = useState<Request>({ to: '' })
  const plan = useMutation({ mutationFn: dryRun })
  const change = (changes: Partial<Request>) => {
    setRequest({ ...request, ...changes })
    plan.reset()
  }
  const nameError = plan.error?.byField().to
  return (
    <Stack gap="sm">
      <form
        onSubmit={(event) => {
          event.preventDefault()
          plan.mutate(request)
        }}
      >
        <Group align="flex-start" gap="xs">
          <TextInput
            flex={1}
            aria-label={t.newName}
            placeholder={t.newName}
            value={request.to}
            error={nameError}
            onChange={(e) => change({ to: e.target.value })}
          />
          <Button type="submit" variant={plan.data ? 'default' : 'filled'} loading={plan.isPending}>
            {t.dryRun}
          </Button>
        </Group>
      </form>
      <Checkbox
        size="xs"
        label={t.gitOps}
        checked={!!request.gitOpsSuspended}
        onChange={(e) => change({ gitOpsSuspended: e.target.checked })}
      />
      {!nameError && <RefusalNotice refusal={plan.error} />}
      {plan.data && <Findings plan={plan.data} onStart={(pause) => onStart({ ...request, pause })} />}
    </Stack>
  )
}

function Findings({ plan, onStart }: { plan: Schemas['Rename']; onStart: (pause: boolean) => void }) {
  const [pause, setPause] = useState(false)
  const [understood, setUnderstood] = useState(false)
  return (
    <>
      {plan.blockers.map(({ msg }) => (
        <Notice key={msg} tone="danger" title={t.blocker}>
          {msg}
        </Notice>
      ))}
      <Warnings warnings={plan.warnings} />
      <details className={rules.advanced}>
        <summary>{t.mentions(plan.mentions.length)}</summary>
        {plan.mentions.map((mention) => (
          <Text key={fullName(mention)} size="xs" c="dimmed" mt={6}>
            <Literal>{fullName(mention)}</Literal> {mention.fields.join(', ')}
          </Text>
        ))}
      </details>
      {plan.blockers.length === 0 && (
        <>
          <RenameSteps steps={plan.steps} />
          <Checkbox label={t.pause} checked={pause} onChange={(event) => setPause(event.target.checked)} mt="xs" />
          <Checkbox
            color="red"
            label={t.understood}
            checked={understood}
            onChange={(event) => setUnderstood(event.target.checked)}
          />
          <Button className={common.wrappingButton} color="red" ml="auto" disabled={!understood} onClick={() => onStart(pause)}>
            {t.start(plan.from, plan.to)}
          </Button>
        </>
      )}
    </>
  )
}
