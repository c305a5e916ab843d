import { Text, Title } from '@mantine/core'
import type { LucideIcon } from 'lucide-react'
import { type ReactNode, useId } from 'react'
import classes from './common.module.css'

interface Props {
  title: string
  hint?: string
  icon?: LucideIcon
  action?: ReactNode
  children?: ReactNode
}

/** A titled region of a page. */
export function Panel({ title, hint, icon: Icon, action, children }: Props) {
  const id = useId()
  return (
    <section className={classes.panel} aria-labelledby={id}>
      <div className={classes.panelHead}>
        {Icon && <Icon size={17} color="var(--quiet)" />}
        <div className={classes.panelTitle}>
          <Title order={2} id={id}>
            {title}
          </Title>
          {hint && (
            <Text size="xs" c="dimmed">
              {hint}
            </Text>
          )}
        </div>
        {action}
      </div>
      {children && <div className={classes.panelBody}>{children}</div>}
    </section>
  )
}

/** A panel with no title. */
export const Surface = ({ children }: { children: ReactNode }) => <div className={classes.panel}>{children}</div>
