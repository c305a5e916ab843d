import { Button, Stack } from '@mantine/core'
import { Map as MapIcon } from 'lucide-react'
import type { Schemas } from '../api/types'
import { announce } from '../common/announce'
import { Panel } from '../common/Panel'
import { Awaiting } from '../common/states'
import { t as common } from '../common/text'
import { Landing } from '../forecast/Landing'
import { GroupBySelect, type useNodeGroups } from '../map/grouping'
import { fateFinder, type NodeGroup, podsByNode } from '../map/model'
import { NodeMap } from '../map/NodeMap'
import type { Ask, Asked } from './question'
import { selectsGroup, toggleGroup } from './selector'
import { t } from './text'
import classes from './whatif.module.css'

interface Props {
  asked: Asked
  ask: Ask
  nodeNames: string[]
  answer?: Schemas['WhatIf']
}

/** The most names that a selector is turned into, when one of its nodes is left out. An address holds them all. */
const listedUpTo = 60

/** Picks nodes, and shows where their pods move to. */
export function MapPanel({ read, ...rest }: Props & { read: ReturnType<typeof useNodeGroups> }) {
  return (
    <div className={classes.side}>
      <Panel title={t.map} hint={t.mapHint} icon={MapIcon}>
        <Stack gap="xs">
          <GroupBySelect />
          {read.data ? <PickingMap {...rest} {...read.data} /> : <Awaiting read={read} rows={4} />}
        </Stack>
      </Panel>
    </div>
  )
}

function PickingMap({ asked, ask, nodeNames, answer, label, groups }: Props & { label: string; groups: NodeGroup[] }) {
  const { action, selector, nodes } = asked
  const known = new Set(nodeNames)
  // Until the answer names them all, what was clicked is marked.
  const clicked = [...nodes, ...groups.filter((group) => selectsGroup(selector, label, group)).flatMap((group) => group.nodes)]
  const picked = new Set(answer?.nodes ?? clicked.filter((name) => known.has(name)))
  const landing = answer?.landing ?? []
  const pods = podsByNode(landing.filter(({ node }) => known.has(node)))
  const fateOf = fateFinder(
    [
      ['gained', pods.keys()],
      ['lost', picked],
    ],
    'untouched',
  )

  function toggleNode(name: string) {
    const without = (names: Iterable<string>) => [...names].filter((other) => other !== name)
    if (nodes.includes(name)) ask({ nodes: without(nodes) })
    else if (!picked.has(name)) ask({ nodes: [...nodes, name] })
    else if (picked.size <= listedUpTo) ask({ selector: '', nodes: without(picked) })
    else announce(t.bySelector(name), { color: 'orange' })
  }
  const heading = (group: NodeGroup, title: string) => {
    const selected = selectsGroup(selector, label, group)
    return (
      <Button
        size="compact-xs"
        variant={selected ? 'filled' : 'default'}
        title={title}
        aria-pressed={selected}
        onClick={() => ask({ selector: toggleGroup(selector, label, group), each: '' })}
      >
        {title}
      </Button>
    )
  }
  const summarize = (names: string[]) => {
    const count = names.filter((name) => picked.has(name)).length
    const arriving = names.reduce((sum, name) => sum + (pods.get(name) ?? 0), 0)
    if (count > 0) return t.picked(count, names.length)
    return arriving > 0 ? t.groupGets(arriving) : common.nodes(names.length)
  }
  const untouched = nodeNames.filter((name) => fateOf(name) === 'untouched').length
  const words = { untouched: answer ? t.untouched : t.notPicked, gained: t.getsPods, lost: t.actions[action] }
  return (
    <>
      <NodeMap
        groups={groups}
        marks={{ fateOf, words, pods, podsNote: t.arriving, picked, onPick: toggleNode }}
        counts={{ ...(answer && { gained: pods.size }), lost: picked.size, untouched }}
        summarize={summarize}
        heading={heading}
      />
      <Landing label={t.onAdded} landing={landing.filter(({ node }) => !known.has(node))} />
    </>
  )
}
