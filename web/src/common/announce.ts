import { notifications } from '@mantine/notifications'
import { t } from './text'

/** Confirms that something was done. */
export function announce(message: string) {
  notifications.show({ message, color: 'teal', role: 'status', closeButtonProps: { 'aria-label': t.close } })
}
