import { Button, Group, SegmentedControl, Stack, Text, TextInput } from '@mantine/core'
import { useDebouncedValue } from '@mantine/hooks'
import { useMutation, useQuery } from '@tanstack/react-query'
import { Download } from 'lucide-react'
import { useState } from 'react'
import { api, bodyOf, dataOf } from '../api/client'
import type { Edit, Schemas } from '../api/types'
import { Notice, RefusalNotice } from '../common/Notice'
import { saveFile } from '../common/saveFile'
import { Awaiting } from '../common/states'
import { ExportedFile } from './ExportedFile'
import { t } from './text'

export interface ExportProps {
  targets: Schemas['BulkRow'][]
  edits: Edit[]
}

const formats = (['kubectl', 'kustomize', 'helm'] as const).map((value) => ({ value, label: t.formats[value] }))

/** How many files, and lines of a notice, the page shows. The archive has them all. */
const shown = 20

export default function ExportPanel({ targets, edits }: ExportProps) {
  const [format, setFormat] = useState<keyof typeof t.formats>('kubectl')
  const [typedKey, setTypedKey] = useState('')
  const [key] = useDebouncedValue(typedKey, 300)
  const body = { targets, edits, format, key: format === 'helm' ? key : '' }
  const exported = useQuery({
    queryKey: ['export', body],
    queryFn: ({ signal }) => dataOf(api.POST('/k8s/bulk/export', { body, signal })),
    gcTime: 0,
    staleTime: Infinity,
  })
  const download = useMutation({ mutationFn: () => saveArchive(body) })
  const badKey = exported.error?.byField().key
  return (
    <Stack>
      <Group justify="space-between">
        <SegmentedControl aria-label={t.format} data={formats} value={format} onChange={setFormat} />
        <Button
          leftSection={<Download size={14} />}
          disabled={!exported.data?.files.length || key !== typedKey}
          loading={download.isPending}
          onClick={() => download.mutate()}
        >
          {t.download}
        </Button>
      </Group>
      {format === 'helm' && (
        <TextInput
          label={t.key}
          description={t.keyHint}
          error={badKey}
          value={typedKey}
          onChange={(event) => setTypedKey(event.target.value)}
        />
      )}
      <RefusalNotice refusal={download.error} />
      {exported.data ? <Exported {...exported.data} /> : !badKey && <Awaiting read={exported} rows={3} />}
    </Stack>
  )
}

async function saveArchive(body: Schemas['ExportRequest']) {
  const archive = await bodyOf(api.POST('/k8s/bulk/export', { body, parseAs: 'blob', headers: { Accept: 'application/zip' } }))
  saveFile(`berth-${body.format ?? ''}.zip`, archive)
}

function Exported({ files, transformers, skipped, warnings }: Schemas['Export']) {
  const failed = skipped.filter(({ outcome }) => outcome !== 'unchanged')
  const evictions = warnings.filter(({ code }) => code === 'PodsEvicted')
  const others = warnings.filter(({ code }) => code !== 'PodsEvicted')
  return (
    <>
      <About tone="danger" title={t.evicts} rows={evictions} />
      <About tone="warn" title={t.leftOut(failed.length)} rows={failed} />
      <About tone="warn" title={t.warnings} rows={others} />
      {files.length === 0 && <Notice tone="neutral">{t.nothing}</Notice>}
      {files.slice(0, shown).map((file) => (
        <ExportedFile key={file.name} file={file} />
      ))}
      {files.length > shown && <Text size="sm">{t.moreFiles(files.length - shown)}</Text>}
      {transformers.length > 0 && <Text size="sm">{t.transformers}</Text>}
    </>
  )
}

interface AboutProps {
  tone: 'danger' | 'warn'
  title: string
  rows: (Schemas['BulkRow'] | Schemas['ExportWarning'])[]
}

/** A notice with a line for each object. */
function About({ tone, title, rows }: AboutProps) {
  return (
    rows.length > 0 && (
      <Notice tone={tone} title={title}>
        {rows.slice(0, shown).map(({ cluster, ns, name, msg }, i) => (
          <div key={i}>{`${cluster} · ${ns && ns !== '-' ? `${ns}/` : ''}${name}: ${msg ?? ''}`}</div>
        ))}
        {rows.length > shown && <div>{t.moreLines(rows.length - shown)}</div>}
      </Notice>
    )
  )
}
