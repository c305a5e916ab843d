import classes from './common.module.css'
import type { Tone } from './Tag'

/** Lines of code that scroll, by keyboard too. */
export function Listing({ label, lines }: { label: string; lines: { text: string; tone?: Tone }[] }) {
  return (
    <pre className={classes.pre} tabIndex={0} role="group" aria-label={label}>
      {lines.map(({ text, tone }, i) => (
        <span key={i} data-tone={tone}>
          {text}
          {'\n'}
        </span>
      ))}
    </pre>
  )
}
