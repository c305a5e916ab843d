import { Text } from '@mantine/core'
import { X } from 'lucide-react'
import type { Edit } from '../api/types'
import { IconButton } from '../common/IconButton'
import { Tag } from '../common/Tag'
import { plain } from './phrase'
import classes from './rules.module.css'
import { EditSentence } from './Sentence'
import { editWords } from './sentences'
import { t } from './text'

interface Props {
  edits: Edit[]
  showTemplates?: boolean
  onDrop?: (index: number) => void
}

/** Edits in order, numbered as the server's refusals number them. */
export function EditList({ edits, showTemplates, onDrop }: Props) {
  return (
    <ol className={classes.edits}>
      {edits.map((edit, i) => (
        <li key={i} className={classes.row}>
          <Text size="xs" c="dimmed" aria-hidden>
            {i + 1}
          </Text>
          <div className={classes.words}>
            <EditSentence edit={edit} />
          </div>
          {showTemplates && edit.template && <Tag>{edit.template}</Tag>}
          {onDrop && <IconButton icon={X} label={t.drop(plain(editWords(edit)))} onClick={() => onDrop(i)} />}
        </li>
      ))}
    </ol>
  )
}
