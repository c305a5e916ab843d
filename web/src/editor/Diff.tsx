import { Stack, Text } from '@mantine/core'
import { structuredPatch } from 'diff'
import { stringify } from 'yaml'
import type { Change } from '../api/types'
import { Listing } from '../common/Listing'
import type { Tone } from '../common/Tag'

const yaml = (value: unknown) => (value === null || value === undefined ? '' : stringify(value, { version: '1.1', lineWidth: 0 }))

const tones: Partial<Record<string, Tone>> = { '+': 'good', '-': 'danger' }

function linesOf({ before, after }: Change) {
  const { hunks } = structuredPatch('', '', yaml(before), yaml(after), '', '', { context: 4 })
  const lines = hunks.flatMap((hunk) => (hunk.oldStart > 1 ? [' …', ...hunk.lines] : hunk.lines))
  return lines.map((line) => ({ text: `${line.charAt(0)} ${line.slice(1)}`, tone: tones[line.charAt(0)] }))
}

/** Each changed field as YAML, line by line. */
export function Diff({ changes }: { changes: Change[] }) {
  return changes.map((change) => (
    <Stack key={change.path} gap={4}>
      <Text size="xs" c="dimmed" ff="monospace">
        {change.path}
      </Text>
      <Listing label={change.path} lines={linesOf(change)} />
    </Stack>
  ))
}
