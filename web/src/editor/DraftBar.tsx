import { Button, Group, Text } from '@mantine/core'
import { CircleAlert, CloudOff, GitMerge, RefreshCw, Trash2, TriangleAlert } from 'lucide-react'
import { lazy, Suspense, useState } from 'react'
import { Tag } from '../common/Tag'
import { ExportButton } from '../export/ExportButton'
import { homeOf } from '../shell/links'
import { useEditor } from './context'
import classes from './editor.module.css'
import { t } from './text'

const ReviewDialog = lazy(() => import('./ReviewDialog'))

export function DraftBar() {
  const { target, draft, form, frozen } = useEditor()
  const [reviewing, setReviewing] = useState(false)
  const { edits, size, conflicts, stale, refusal, deleteStuckPods } = draft
  const preview = stale ? undefined : draft.preview
  if (draft.empty) {
    if (reviewing) setReviewing(false)
    return null
  }
  const blocked = frozen || !!refusal
  return (
    <section className={classes.draftBar} aria-label={t.draft}>
      <div className={classes.draftLine}>
        <div className={classes.draftState}>
          <Text fw={600} role="status">
            {t.edits(size)}
          </Text>
          {deleteStuckPods && (
            <Tag tone="warn" icon={Trash2}>
              {t.deletesStuckPods}
            </Tag>
          )}
          {conflicts.length > 0 && (
            <Tag tone="danger" icon={GitMerge}>
              {t.conflicts(conflicts.length)}
            </Tag>
          )}
          {refusal && (
            <Tag tone="danger" icon={CircleAlert}>
              {t.refused}
            </Tag>
          )}
          {!refusal && stale && <Tag icon={CloudOff}>{t.unchecked}</Tag>}
          {!refusal && preview?.needsConfirmation && (
            <Tag tone="danger" icon={CircleAlert}>
              {t.destructive}
            </Tag>
          )}
          {!refusal && preview && homeOf(target) === 'workloads' && (
            <Tag icon={RefreshCw}>{preview.restartsPods ? t.restarts : t.noRestart}</Tag>
          )}
          {!refusal && !!preview?.warnings.length && (
            <Tag tone="warn" icon={TriangleAlert}>
              {t.warnings(preview.warnings.length)}
            </Tag>
          )}
          {form && (
            <Text size="xs" c="dimmed" ml="auto">
              {t.finishForm}
            </Text>
          )}
        </div>
        <Group gap="xs" ml="auto">
          <Button variant="default" disabled={!!form} onClick={() => draft.set({})}>
            {t.discard}
          </Button>
          <ExportButton
            disabled={blocked || !draft.current || size === 0}
            targets={[{ ...target, basis: draft.basis }]}
            edits={edits}
          />
          <Button disabled={blocked} onClick={() => setReviewing(true)}>
            {t.review}
          </Button>
        </Group>
      </div>
      <Suspense>{reviewing && <ReviewDialog onClose={() => setReviewing(false)} />}</Suspense>
    </section>
  )
}
