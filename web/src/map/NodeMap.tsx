import { Group, Stack, Text } from '@mantine/core'
import type { ReactNode } from 'react'
import { number } from '../i18n'
import classes from './map.module.css'
import { Dots, Glyph, type Marks, Tiles } from './marks'
import { type Fate, fates, foldGroups, type NodeGroup, valueText } from './model'
import { t } from './text'

/** The most nodes that are drawn with their names. */
const namedUpTo = 60

interface Props {
  groups: NodeGroup[]
  marks: Marks
  /** The legend has the fates that are counted here. */
  counts: Partial<Record<Fate, number>>
  /** A few words about a group's nodes. */
  summarize: (nodes: string[]) => string
  /** Stands in place of a group's title. */
  heading?: (group: NodeGroup, title: string) => ReactNode
  /** Shown where there are too many nodes to name. */
  search?: ReactNode
}

export function NodeMap({ groups, marks, counts, summarize, heading, search }: Props) {
  const total = groups.reduce((sum, group) => sum + group.nodes.length, 0)
  const dense = total > namedUpTo
  // About three times as wide as high, whatever the cluster's size.
  const columns = Math.max(36, Math.ceil(Math.sqrt(total * 2.5)))
  const draw = (title: string, nodes: string[], head?: ReactNode) => {
    const summary = summarize(nodes)
    return (
      <Stack key={title} gap={4}>
        <Group gap={8} wrap="nowrap">
          {head ?? (
            <Text size="xs" fw={600} truncate title={title}>
              {title}
            </Text>
          )}
          <Text size="xs" c="dimmed" flex="none">
            {summary}
          </Text>
        </Group>
        {dense ? (
          <Dots {...marks} nodes={nodes} columns={columns} label={`${title}: ${summary}`} />
        ) : (
          <Tiles {...marks} nodes={nodes} />
        )}
      </Stack>
    )
  }
  const { shown, folded } = foldGroups(groups)
  return (
    <Stack gap="xs">
      <Legend counts={counts} words={marks.words} />
      {dense && search}
      <div className={classes.groups} data-dense={dense || undefined}>
        {shown.map((group) => {
          const title = group.unlabelled ? t.unlabelled : valueText(group.value)
          return draw(title, group.nodes, heading?.(group, title))
        })}
        {folded.length > 0 &&
          draw(
            t.otherGroups(folded.length),
            folded.flatMap((group) => group.nodes),
          )}
      </div>
    </Stack>
  )
}

function Legend({ counts, words }: Pick<Props, 'counts'> & Pick<Marks, 'words'>) {
  return (
    <Group gap="2px 16px" role="status">
      {fates
        .filter((fate) => fate in counts)
        .map((fate) => (
          <Group key={fate} gap={5} fz="xs" c="dimmed">
            <Glyph fate={fate} />
            {`${words[fate] ?? ''} ${number(counts[fate] ?? 0)}`}
          </Group>
        ))}
    </Group>
  )
}
