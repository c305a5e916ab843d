import { Anchor, Text } from '@mantine/core'
import { Link } from 'react-router'
import type { Target } from '../api/types'
import { objectLink } from '../shell/links'

/** An object's name, which leads to its editor, and then its kind and namespace. One without a version has no editor. */
export function ObjectName({ target, tab, newTab }: { target: Target; tab?: string; newTab?: boolean }) {
  const { kind, ns, name } = target
  return (
    <>
      {target.version ? (
        <Anchor component={Link} to={objectLink(target, tab)} target={newTab ? '_blank' : undefined} size="sm" fw={600}>
          {name}
        </Anchor>
      ) : (
        <Text size="sm" fw={600}>
          {name}
        </Text>
      )}
      <Text size="xs" c="dimmed">
        {ns === '-' ? kind : `${kind} · ${ns}`}
      </Text>
    </>
  )
}
