import { Box, Group, Text, Title } from '@mantine/core'
import type { ReactNode } from 'react'

export function PageHead({ title, hint, children }: { title: string; hint: string; children?: ReactNode }) {
  return (
    <Group justify="space-between" align="flex-end" gap="xs">
      <title>{`${title} · Berth`}</title>
      <Box flex="1 1 300px" miw={0}>
        <Title order={1}>{title}</Title>
        <Text size="sm" c="dimmed">
          {hint}
        </Text>
      </Box>
      {children}
    </Group>
  )
}
