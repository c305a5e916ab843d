import { Autocomplete, Stack } from '@mantine/core'
import { Search } from 'lucide-react'
import { memo, useMemo, useState } from 'react'
import type { Preview } from '../api/object'
import { fateFinder, type Fit, fits, type NodeGroup, podsByNode } from './model'
import { NodeMap } from './NodeMap'
import { NodeVerdict } from './NodeVerdict'
import { t } from './text'

/** The nodes that fit a workload, before and after its draft. */
export const PlacementMap = memo(function PlacementMap({ preview, groups }: { preview: Preview; groups: NodeGroup[] }) {
  const [picked, setPicked] = useState<string>()
  const fateOf = useMemo(
    () =>
      fateFinder<Fit>(
        (['kept', 'gained', 'lost'] as const).map((fate) => [fate, preview[fate]]),
        'rejected',
      ),
    [preview],
  )
  const { keptCount: kept, gainedCount: gained, lostCount: lost, after } = preview
  return (
    <Stack gap="xs">
      <NodeMap
        groups={groups}
        marks={{
          fateOf,
          words: t.fates,
          pods: podsByNode(preview.current),
          podsNote: t.runsHere,
          favoured: new Set(preview.preferred),
          picked: new Set(picked ? [picked] : []),
          onPick: (name) => setPicked(name === picked ? undefined : name),
        }}
        counts={{ kept, gained, lost, rejected: (after?.total ?? 0) - kept - gained - lost }}
        summarize={(nodes) => t.groupSummary(nodes.filter((name) => fits(fateOf(name))).length, nodes.length)}
        search={<NodeSearch groups={groups} onPick={setPicked} />}
      />
      {picked && <NodeVerdict name={picked} fate={fateOf(picked)} preview={preview} onClose={() => setPicked(undefined)} />}
    </Stack>
  )
})

const NodeSearch = memo(function NodeSearch({ groups, onPick }: { groups: NodeGroup[]; onPick: (name: string) => void }) {
  return (
    <Autocomplete
      size="xs"
      aria-label={t.findNode}
      placeholder={t.findNode}
      leftSection={<Search size={13} />}
      data={groups.flatMap((group) => group.nodes)}
      limit={20}
      onOptionSubmit={onPick}
    />
  )
})
