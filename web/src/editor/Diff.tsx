import { Stack, Text } from '@mantine/core'
import { diffLines } from 'diff'
import { stringify } from 'yaml'
import type { Change } from '../api/types'
import { Listing } from '../common/Listing'

const yaml = (value: unknown) => (value === null || value === undefined ? '' : stringify(value, { version: '1.1', lineWidth: 0 }))

function linesOf({ before, after }: Change) {
  return diffLines(yaml(before), yaml(after)).flatMap(({ value, added, removed }) => {
    const [sign, tone] = added ? (['+', 'good'] as const) : removed ? (['-', 'danger'] as const) : [' ']
    return value
      .replace(/\n$/, '')
      .split('\n')
      .map((line) => ({ text: `${sign} ${line}`, tone }))
  })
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
