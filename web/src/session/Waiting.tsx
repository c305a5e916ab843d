import { Center, Group, Loader, Text, Title, VisuallyHidden } from '@mantine/core'
import { t } from '../shell/text'

/** The whole page, while it belongs to nobody. */
export function Waiting({ children }: { children: string }) {
  return (
    <Center component="main" mih="100vh">
      <VisuallyHidden>
        <Title order={1}>{t.product}</Title>
      </VisuallyHidden>
      <Group role="status" gap="sm">
        <Loader size={18} />
        <Text c="dimmed">{children}</Text>
      </Group>
    </Center>
  )
}
