import { Group, Stack, Text } from '@mantine/core'
import type { Schemas } from '../api/types'
import { CopyButton } from '../common/CopyButton'
import { Listing } from '../common/Listing'
import { Tag } from '../common/Tag'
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
        <CopyButton text={file.content} />
      </Group>
      <Listing label={file.name} lines={[{ text: file.content.trimEnd() }]} />
    </Stack>
  )
}
