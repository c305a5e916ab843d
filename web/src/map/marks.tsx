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

export interface Marks {
  nodes: string[]
  fateOf: (name: string) => Fate
  picked?: string
  onPick: (name: string) => void
}

/** One named button for each node of a small cluster. */
export function Tiles({
  nodes,
  fateOf,
  picked,
  onPick,
  pods,
  favoured,
}: Marks & { pods: Map<string, number>; favoured: Set<string> }) {
  return (
    <div className={classes.tiles}>
      {nodes.map((name) => {
        const [fate, count] = [fateOf(name), pods.get(name)]
        const said = [`${name}: ${t.fates[fate]}`, count && t.runsHere(count), favoured.has(name) && t.favoured]
          .filter(Boolean)
          .join(' · ')
        return (
          <button
            key={name}
            className={classes.tile}
            data-tone={fateTones[fate]}
            aria-label={said}
            title={said}
            aria-pressed={name === picked}
            onClick={() => onPick(name)}
          >
            <Glyph fate={fate} />
            <span>{name}</span>
            {favoured.has(name) && <Star size={11} />}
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

/** Thousands of nodes as four paths. The keyboard reaches them through the search box above. */
export function Dots({ nodes, fateOf, picked, onPick, columns, label }: Marks & { columns: number; label: string }) {
  const ordered = byFate(nodes, fateOf)
  const corner = (i: number) => `M${(i % columns) * 10} ${Math.floor(i / columns) * 10}`
  const pick = ({ clientX, clientY, currentTarget }: MouseEvent) => {
    const { left, top, width } = currentTarget.getBoundingClientRect()
    const cell = (offset: number) => Math.floor((offset * columns) / width)
    const name = ordered[cell(clientY - top) * columns + cell(clientX - left)]
    if (name) onPick(name)
  }
  const mark = ordered.indexOf(picked ?? '')
  return (
    <svg
      className={classes.dots}
      viewBox={`0 0 ${columns * 10} ${Math.ceil(nodes.length / columns) * 10}`}
      role="img"
      aria-label={label}
      onClick={pick}
    >
      {fates.map((fate) => (
        <path
          key={fate}
          className={classes.shape}
          data-tone={fateTones[fate]}
          d={ordered.map((name, i) => (fateOf(name) === fate ? corner(i) + shapes[fate] : '')).join('')}
        />
      ))}
      {mark >= 0 && <path d={`${corner(mark)}h10v10h-10z`} fill="none" stroke="var(--ink)" strokeWidth={3} />}
    </svg>
  )
}
