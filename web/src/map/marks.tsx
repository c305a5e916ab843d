import { Group } from '@mantine/core'
import { Box as Pod, Star } from 'lucide-react'
import type { MouseEvent } from 'react'
import classes from './map.module.css'
import { byFate, type Fate, fates, fateTones, shapes } from './model'
import { t } from './text'

export function Glyph({ fate }: { fate: Fate }) {
  return (
    <svg viewBox="0 0 10 10" width={10} height={10} aria-hidden className="lucide">
      <path className={classes.shape} data-tone={fateTones[fate]} d={`M0 0${shapes[fate]}`} />
    </svg>
  )
}

/** How a map draws its nodes. */
export interface Marks {
  fateOf: (name: string) => Fate
  /** What each fate means on this map. */
  words: Partial<Record<Fate, string>>
  pods: Map<string, number>
  /** What a node's number of pods means. */
  podsNote: (pods: number) => string
  favoured?: Set<string>
  picked: Set<string>
  onPick: (name: string) => void
}

function describe(name: string, { fateOf, words, pods, podsNote, favoured }: Marks) {
  const count = pods.get(name)
  return [`${name}: ${words[fateOf(name)] ?? ''}`, count && podsNote(count), favoured?.has(name) && t.favoured]
    .filter(Boolean)
    .join(' · ')
}

/** One named button for each node of a small cluster. */
export function Tiles({ nodes, ...marks }: Marks & { nodes: string[] }) {
  const { fateOf, pods, favoured, picked, onPick } = marks
  return (
    <div className={classes.tiles}>
      {nodes.map((name) => {
        const [fate, count, said] = [fateOf(name), pods.get(name), describe(name, marks)]
        return (
          <button
            key={name}
            className={classes.tile}
            data-tone={fateTones[fate]}
            data-fate={fate}
            aria-label={said}
            title={said}
            aria-pressed={picked.has(name)}
            onClick={() => onPick(name)}
          >
            <Glyph fate={fate} />
            <span>{name}</span>
            {favoured?.has(name) && <Star size={11} />}
            {count && (
              <Group component="span" gap={2} wrap="nowrap">
                <Pod size={11} />
                {count}
              </Group>
            )}
          </button>
        )
      })}
    </div>
  )
}

/** Thousands of nodes as one path for each fate. The keyboard reaches them through a search box. */
export function Dots({ nodes, columns, label, ...marks }: Marks & { nodes: string[]; columns: number; label: string }) {
  const { fateOf, picked, onPick } = marks
  const ordered = byFate(nodes, fateOf)
  const corner = (i: number) => `M${(i % columns) * 10} ${Math.floor(i / columns) * 10}`
  const nodeAt = ({ clientX, clientY, currentTarget }: MouseEvent) => {
    const { left, top, width } = currentTarget.getBoundingClientRect()
    const cell = (offset: number) => Math.floor((offset * columns) / width)
    return ordered[cell(clientY - top) * columns + cell(clientX - left)]
  }
  const pick = (event: MouseEvent) => {
    const name = nodeAt(event)
    if (name) onPick(name)
  }
  // Set past React, or every move of the pointer would draw all the nodes again.
  const nameInTooltip = (event: MouseEvent<HTMLElement>) => {
    const name = nodeAt(event)
    event.currentTarget.title = name ? describe(name, marks) : ''
  }
  // One node among thousands needs a ring to be found. Several stand together.
  const ringed = picked.size === 1 ? ordered.findIndex((name) => picked.has(name)) : -1
  return (
    <div className={classes.dots} role="img" aria-label={label} onClick={pick} onMouseMove={nameInTooltip}>
      <svg viewBox={`0 0 ${columns * 10} ${Math.ceil(nodes.length / columns) * 10}`} aria-hidden>
        {fates.map((fate) => (
          <path
            key={fate}
            className={classes.shape}
            data-tone={fateTones[fate]}
            d={ordered.map((name, i) => (fateOf(name) === fate ? corner(i) + shapes[fate] : '')).join('')}
          />
        ))}
        {ringed >= 0 && <circle cx={(ringed % columns) * 10 + 5} cy={Math.floor(ringed / columns) * 10 + 5} r={columns / 6} />}
      </svg>
    </div>
  )
}
