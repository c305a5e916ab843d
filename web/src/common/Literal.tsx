import { Group, Text } from '@mantine/core'
import classes from './common.module.css'
import { t } from './text'

/** A key, value or name, exactly as the cluster holds it. */
export const Literal = ({ children }: { children: string }) => <code className={classes.code}>{children}</code>

/** The first few of some names. The total may exceed them: a caller is not told names that they may not list. */
export function Literals({ names, total = names.length, limit = 12 }: { names: string[]; total?: number; limit?: number }) {
  const shown = names.slice(0, limit)
  return (
    <Group gap={4}>
      {shown.map((name) => (
        <Literal key={name}>{name}</Literal>
      ))}
      {total > shown.length && (
        <Text size="xs" c="dimmed">
          {t.more(total - shown.length)}
        </Text>
      )}
    </Group>
  )
}
