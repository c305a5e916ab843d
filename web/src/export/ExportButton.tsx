import { Button, CopyButton, Group, Modal, SegmentedControl, Stack, Text } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Check, Copy, Download } from 'lucide-react'
import { useState } from 'react'
import { api, dataOf } from '../api/client'
import type { Edit, Schemas } from '../api/types'
import { Listing } from '../common/Listing'
import { Notice } from '../common/Notice'
import { Awaiting } from '../common/states'
import { Tag } from '../common/Tag'
import { t as common } from '../common/text'
import { t } from './text'

interface Props {
  targets: Schemas['BulkRow'][]
  edits: Edit[]
}

/** Words a draft or a plan as files to run or to commit. */
export function ExportButton({ disabled, ...props }: Props & { disabled?: boolean }) {
  const [open, setOpen] = useState(false)
  return (
    <>
      <Button variant="default" disabled={disabled} onClick={() => setOpen(true)}>
        {t.open}
      </Button>
      <Modal opened={open} onClose={() => setOpen(false)} size={840} title={t.title}>
        <Export {...props} />
      </Modal>
    </>
  )
}

function Export({ targets, edits }: Props) {
  const [format, setFormat] = useState<keyof typeof t.formats>('kubectl')
  const exported = useQuery({
    queryKey: ['export', targets, edits, format],
    queryFn: () => dataOf(api.POST('/k8s/bulk/export', { body: { targets, edits, format } })),
    gcTime: 0,
    staleTime: Infinity,
  })
  const failed = exported.data?.skipped.filter(({ outcome }) => outcome !== 'unchanged') ?? []
  const formats = (['kubectl', 'kustomize'] as const).map((value) => ({ value, label: t.formats[value] }))
  return (
    <Stack>
      <SegmentedControl aria-label={t.format} w="fit-content" data={formats} value={format} onChange={setFormat} />
      {!exported.data && <Awaiting read={exported} rows={3} />}
      {exported.data?.files.length === 0 && <Notice tone="neutral">{t.nothing}</Notice>}
      {failed.length > 0 && (
        <Notice tone="warn" title={t.leftOut(failed.length)}>
          {failed.slice(0, 10).map(({ cluster, ns, name, msg }, i) => (
            <div key={i}>{`${cluster} · ${ns}/${name}: ${msg ?? ''}`}</div>
          ))}
        </Notice>
      )}
      {exported.data?.files.map((file) => (
        <File key={file.name} file={file} />
      ))}
    </Stack>
  )
}

function download({ name, content }: Schemas['ExportFile']) {
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }))
  Object.assign(document.createElement('a'), { href, download: name.replaceAll('/', '_') }).click()
  URL.revokeObjectURL(href)
}

function File({ file }: { file: Schemas['ExportFile'] }) {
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
        <Button variant="default" size="compact-xs" leftSection={<Download size={12} />} onClick={() => download(file)}>
          {t.download}
        </Button>
      </Group>
      <Listing label={file.name} lines={[{ text: file.content.trimEnd() }]} />
    </Stack>
  )
}
