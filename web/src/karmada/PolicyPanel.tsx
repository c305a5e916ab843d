import { Box, Group, Stack } from '@mantine/core'
import { EyeOff, Globe } from 'lucide-react'
import type { Schemas } from '../api/types'
import { Literals } from '../common/Literal'
import { Notice } from '../common/Notice'
import { Panel } from '../common/Panel'
import { Awaiting, Blank } from '../common/states'
import { useEditor } from '../editor/context'
import { Summary } from '../forecast/Summary'
import { Warnings } from '../forecast/Warnings'
import classes from '../map/map.module.css'
import { Glyph } from '../map/marks'
import { fateTones } from '../map/model'
import { Notes } from '../map/Notes'
import { t as map } from '../map/text'
import { fullName } from './queries'
import { Replicas } from './Replicas'
import { t } from './text'

/** What a policy's draft would do to the members. */
export function PolicyPanel() {
  const { preview, read } = useEditor().live
  return (
    <Panel title={t.impact} hint={preview?.edits.length ? map.withDraft : map.asStored} icon={Globe}>
      {preview ? (
        <Stack gap="sm">
          <Summary preview={preview} />
          {preview.members ? <PolicyImpact impact={preview.members} /> : <Blank icon={EyeOff} title={map.unknown} />}
          <Warnings warnings={preview.warnings} />
        </Stack>
      ) : (
        <Awaiting read={read} />
      )}
    </Panel>
  )
}

export function PolicyImpact({ impact }: { impact: Schemas['PolicyImpact'] }) {
  const deleted = impact.deleted.map((one) =>
    [one.member, fullName(one), one.maybe && t.maybe, one.preserved && t.preserved].filter(Boolean).join(' · '),
  )
  return (
    <>
      <Group gap={6} role="status">
        {(['kept', 'gained', 'lost'] as const).flatMap((fate) =>
          impact[fate].map((name) => (
            <div key={name} className={classes.tile} data-tone={fateTones[fate]}>
              <Glyph fate={fate} />
              <span>{`${name}: ${map.fates[fate]}`}</span>
            </div>
          )),
        )}
      </Group>
      <Replicas impact={impact} />
      {impact.deletedCount > 0 && (
        <Notice tone="danger" title={t.deleted(impact.deletedCount)}>
          <Box mt={4}>
            <Literals names={deleted} total={impact.deletedCount} limit={200} />
          </Box>
        </Notice>
      )}
      <Notes title={map.unchecked} notes={impact.unchecked} />
    </>
  )
}
