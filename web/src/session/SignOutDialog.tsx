import { Button, Group, Stack, Text } from '@mantine/core'
import { Dialog } from '../common/Dialog'
import { Tag } from '../common/Tag'
import classes from '../rules/rules.module.css'
import { allDrafts } from './storage'
import { signOut } from './tabs'
import { t } from './text'

/** What a draft is of. The key of an object's draft or form ends in its targetKey. */
function nameOf(key: string) {
  const target = /^(?:draft|form)\.(\[.*)/.exec(key)?.[1]
  if (!target) return t.bulkDraft
  const [cluster = '', , kind = '', ns = '', name = ''] = JSON.parse(target) as string[]
  return t.draftOf(`${kind} ${ns === '-' ? name : `${ns}/${name}`}`, cluster)
}

export default function SignOutDialog({ onClose }: { onClose: () => void }) {
  const named = allDrafts().map(({ key, here }) => ({ name: nameOf(key), here }))
  named.sort((a, b) => Number(b.here) - Number(a.here) || a.name.localeCompare(b.name))
  const drafts = new Map(named.map((draft) => [JSON.stringify(draft), draft]))
  return (
    <Dialog onClose={onClose} size={560} title={t.dropTitle}>
      <Stack gap="sm">
        <Text size="sm">{t.dropHint}</Text>
        <ul className={classes.edits}>
          {[...drafts].map(([key, { name, here }]) => (
            <li key={key} className={classes.row}>
              <div className={classes.words}>{name}</div>
              {!here && <Tag>{t.inAnotherTab}</Tag>}
            </li>
          ))}
        </ul>
        <Group justify="flex-end" gap="xs">
          <Button variant="default" data-autofocus onClick={onClose}>
            {t.stay}
          </Button>
          <Button color="red" onClick={signOut}>
            {t.dropAndSignOut}
          </Button>
        </Group>
      </Stack>
    </Dialog>
  )
}
