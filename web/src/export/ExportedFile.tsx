import { Button, CopyButton, Group, Stack, Text } from '@mantine/core'
import { Check, Copy } from 'lucide-react'
import type { Schemas } from '../api/types'
import { Listing } from '../common/Listing'
import { Tag } from '../common/Tag'
import { t as common } from '../common/text'
import { t } from './text'

export function ExportedFile({ file }: { file: Schemas['ExportFile'] }) {
  return (
    <Stack gap={6}>
      <Group gap="xs">
        <Text size="sm" ff="monospace">
          {file.name}
        </Text>
        {file.application && <Tag tone="info">{file.application}</Tag>}
        <Tag>{t.objects(file.objects)}</Tag>
        <CopyButton value={file.content}>
          {({ copied, copy }) => (
            <Button
              ml="auto"
              variant="default"
              size="compact-xs"
              leftSection={copied ? <Check size={12} /> : <Copy size={12} />}
              onClick={copy}
            >
              {copied ? common.copied : common.copy}
            </Button>
          )}
        </CopyButton>
      </Group>
      <Listing label={file.name} lines={[{ text: file.content.trimEnd() }]} />
    </Stack>
  )
}
