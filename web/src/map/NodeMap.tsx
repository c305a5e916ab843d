import { Autocomplete, Group, Stack, Text } from '@mantine/core'
import { Search } from 'lucide-react'
import { memo, useMemo, useState } from 'react'
import type { Preview } from '../api/object'
import { number } from '../i18n'
import classes from './map.module.css'
import { Dots, Glyph, Tiles } from './marks'
import { type Fate, fateFinder, fates, foldGroups, type NodeGroup } from './model'
import { NodeVerdict } from './NodeVerdict'
import { t } from './text'

/** The most nodes that are drawn with their names. */
const namedUpTo = 60

export const NodeMap = memo(function NodeMap({ preview, groups }: { preview: Preview; groups: NodeGroup[] }) {
  const [picked, setPicked] = useState<string>()
  const fateOf = useMemo(() => fateFinder(preview), [preview])
  const names = useMemo(() => groups.flatMap((group) => group.nodes), [groups])
  const dense = names.length > namedUpTo
  const { shown, folded } = foldGroups(groups)
  const titled = [
    ...shown.map(({ value, unlabelled, nodes }) => ({ title: unlabelled ? t.unlabelled : value || '""', nodes })),
    ...(folded.length > 0 ? [{ title: t.otherGroups(folded.length), nodes: folded.flatMap((group) => group.nodes) }] : []),
  ]
  const marks = { fateOf, picked, onPick: (name: string) => setPicked(name === picked ? undefined : name) }
  const pods = new Map(preview.current.map(({ node, pods }) => [node, pods]))
  // About three times as wide as high, whatever the cluster's size.
  const columns = Math.max(36, Math.ceil(Math.sqrt(names.length * 2.5)))
  return (
    <Stack gap="xs">
      <Legend preview={preview} />
      {dense && <NodeSearch names={names} onPick={setPicked} />}
      <div className={classes.groups} data-dense={dense || undefined}>
        {titled.map(({ title, nodes }) => {
          const summary = t.groupSummary(nodes.filter((name) => ['kept', 'gained'].includes(fateOf(name))).length, nodes.length)
          return (
            <Stack key={title} gap={4}>
              <Group gap={8} wrap="nowrap">
                <Text size="xs" fw={600} truncate title={title}>
                  {title}
                </Text>
                <Text size="xs" c="dimmed" flex="none">
                  {summary}
                </Text>
              </Group>
              {dense ? (
                <Dots {...marks} nodes={nodes} columns={columns} label={`${title}: ${summary}`} />
              ) : (
                <Tiles {...marks} nodes={nodes} pods={pods} favoured={new Set(preview.preferred)} />
              )}
            </Stack>
          )
        })}
      </div>
      {picked && <NodeVerdict name={picked} fate={fateOf(picked)} preview={preview} onClose={() => setPicked(undefined)} />}
    </Stack>
  )
})

const NodeSearch = memo(function NodeSearch({ names, onPick }: { names: string[]; onPick: (name: string) => void }) {
  return (
    <Autocomplete
      size="xs"
      aria-label={t.findNode}
      placeholder={t.findNode}
      leftSection={<Search size={13} />}
      data={names}
      limit={20}
      onOptionSubmit={onPick}
    />
  )
})

function Legend({ preview: { keptCount: kept, gainedCount: gained, lostCount: lost, after } }: { preview: Preview }) {
  const counts: Record<Fate, number> = { kept, gained, lost, rejected: (after?.total ?? 0) - kept - gained - lost }
  return (
    <Group gap="md" role="status">
      {fates.map((fate) => (
        <Group key={fate} gap={5} fz="xs" c="dimmed">
          <Glyph fate={fate} />
          {`${t.fates[fate]} ${number(counts[fate])}`}
        </Group>
      ))}
    </Group>
  )
}
