import { Button, Menu, Text } from '@mantine/core'
import { BookOpen, CircleUser, LogOut } from 'lucide-react'
import { lazy, Suspense, useState } from 'react'
import { basePath } from '../api/base'
import type { Schemas } from '../api/types'
import { quiet } from '../common/IconButton'
import { dateTime } from '../i18n'
import { allDrafts } from '../session/storage'
import { signOut } from '../session/tabs'
import classes from './shell.module.css'
import { t } from './text'

const SignOutDialog = lazy(() => import('../session/SignOutDialog'))

export function UserMenu({ me }: { me: Schemas['Me'] }) {
  const [asking, setAsking] = useState(false)
  return (
    <Menu position="bottom-end" width={280} shadow="md" withinPortal={false} withInitialFocusPlaceholder={false}>
      <Menu.Target>
        <Button {...quiet} size="xs" className={classes.user} title={me.user} leftSection={<CircleUser size={16} />}>
          {me.user}
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>
          <Text size="sm" fw={600} c="var(--ink)">
            {me.user}
          </Text>
          {me.groups.length > 0 && <div>{t.groups(me.groups)}</div>}
          <div>{t.until(dateTime(me.expires))}</div>
          <div>{`${t.product} ${me.version}`}</div>
        </Menu.Label>
        <Menu.Item component="a" href={`${basePath}/swagger/index.html`} target="_blank" leftSection={<BookOpen size={15} />}>
          {t.apiReference}
        </Menu.Item>
        <Menu.Item onClick={() => (allDrafts().length > 0 ? setAsking(true) : signOut())} leftSection={<LogOut size={15} />}>
          {t.signOut}
        </Menu.Item>
      </Menu.Dropdown>
      <Suspense>{asking && <SignOutDialog onClose={() => setAsking(false)} />}</Suspense>
    </Menu>
  )
}
