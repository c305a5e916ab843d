import { Anchor, Button, Group } from '@mantine/core'
import { Undo2 } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from 'react-router'
import type { Schemas } from '../api/types'
import { Tag } from '../common/Tag'
import { batchLink, useCluster } from '../shell/links'
import { Byline } from './Byline'
import classes from './history.module.css'
import { t } from './text'

interface Props {
  entry: Pick<Schemas['HistoryEntry'], 'user' | 'time' | 'title' | 'reason' | 'batch' | 'undoes' | 'undone'>
  /** The object, where the page is not about one. */
  subject?: ReactNode
  onUndo?: () => void
  children?: ReactNode
}

/** One edit of one object: what, who, when and why. */
export function EntryCard({ entry, subject, onUndo, children }: Props) {
  const cluster = useCluster()
  return (
    <article className={classes.card} aria-label={entry.title}>
      <div className={classes.head}>
        <div>
          {subject}
          <div>{entry.title}</div>
        </div>
        <Group gap="xs">
          {entry.undoes && <Tag>{t.isUndo}</Tag>}
          {entry.undone && <Tag tone="warn">{t.undone}</Tag>}
          {onUndo && !entry.undone && (
            <Button variant="default" size="compact-xs" leftSection={<Undo2 size={12} />} onClick={onUndo}>
              {t.undo}
            </Button>
          )}
        </Group>
      </div>
      <Byline {...entry}>
        {entry.batch && (
          <Anchor component={Link} to={batchLink(cluster, entry.batch)} inherit underline="always">
            {t.batch(entry.batch)}
          </Anchor>
        )}
      </Byline>
      {children}
    </article>
  )
}
