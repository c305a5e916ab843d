import { Anchor, Button, Stack } from '@mantine/core'
import { Boxes, Zap } from 'lucide-react'
import { Link } from 'react-router'
import { Notice } from '../common/Notice'
import { Panel } from '../common/Panel'
import { Awaiting, Blank } from '../common/states'
import { useEditor } from '../editor/context'
import { Impact, isHarmless, otherWarnings } from '../forecast/Impact'
import { Summary } from '../forecast/Summary'
import { hasWarning, Warnings } from '../forecast/Warnings'
import { hostnameKey, valueOf } from '../rules/conditions'
import { drainLink, pageLink } from '../shell/links'
import { t } from './text'

/** What a node's draft would do to the pods on it. */
export function NodePanel() {
  const { target, scheduling, live } = useEditor()
  const { preview, read } = live
  const hostname = scheduling.sections.labels?.find(({ key }) => key === hostnameKey)
  const workloads = hostname && (
    <Anchor
      component={Link}
      size="xs"
      to={pageLink('workloads', target.cluster, { runningOn: `${hostnameKey}=${valueOf(hostname)}` })}
    >
      {t.runningHere}
    </Anchor>
  )
  const links = (
    <Stack gap={2} align="flex-end">
      <Button component={Link} to={drainLink(target.cluster, [target.name])} variant="default" size="compact-sm">
        {t.whatIfDrained}
      </Button>
      {workloads}
    </Stack>
  )
  const harmless =
    preview && !preview.needsConfirmation && !hasWarning(preview.warnings, 'PlacementUnknown') && isHarmless(preview)
  return (
    <Panel title={t.impact} hint={t.impactHint} icon={Zap} action={links}>
      {!preview && <Awaiting read={read} />}
      {preview && !preview.changed && <Blank icon={Boxes} title={t.idle} hint={t.idleHint} />}
      {preview?.changed && (
        <Stack gap="sm">
          <Summary preview={preview} />
          {harmless && <Notice tone="good">{t.harmless}</Notice>}
          <Impact harm={preview} />
          <Warnings warnings={otherWarnings(preview)} />
        </Stack>
      )}
    </Panel>
  )
}
