import { Info } from 'lucide-react'
import classes from './whatif.module.css'

/** What else to know, about an answer or one of its rows. */
export const NoteLines = ({ notes }: { notes: string[] }) =>
  notes.map((note) => (
    <div key={note} className={classes.note} role="note">
      <Info size={13} />
      {note}
    </div>
  ))
