import { Button, Checkbox, FileButton, Group, Stack, Textarea, TextInput } from '@mantine/core'
import { useMutation, useQuery } from '@tanstack/react-query'
import { FileUp } from 'lucide-react'
import { useRef, useState } from 'react'
import { api, dataOf } from '../api/client'
import { clustersQuery } from '../api/reads'
import { Notice, RefusalNotice } from '../common/Notice'
import { PageHead } from '../common/PageHead'
import { Surface } from '../common/Panel'
import { useCluster } from '../shell/links'
import { CheckResult, LineButton } from './CheckResult'
import { t } from './text'

/** Manifests can hold Secrets, so they are kept in neither the address nor the browser's storage. */
export default function CheckPage() {
  const cluster = useCluster()
  const usual = useQuery(clustersQuery).data?.find(({ name }) => name === cluster)?.namespace
  const [form, setForm] = useState({ content: '', ns: '', all: false })
  const change = (changes: Partial<typeof form>) => setForm((was) => ({ ...was, ...changes }))
  const [textarea, resetFile] = [useRef<HTMLTextAreaElement>(null), useRef<() => void>(null)]
  const check = useMutation({
    mutationFn: ({ content, ...query }: typeof form) =>
      dataOf(
        api.POST('/k8s/cluster/{cluster}/check', {
          params: { path: { cluster }, query },
          body: { files: [{ name: t.manifests, content }] },
        }),
      ),
    gcTime: 0,
  })
  const open = async (file: File | null) => {
    if (file) change({ content: await file.text() })
    resetFile.current?.()
  }
  const showLine = (line: number) => textarea.current && selectLine(textarea.current, line)
  const blamed = check.error?.data as { line: number } | undefined
  return (
    <Stack>
      <PageHead title={t.title} hint={t.hint} />
      <Surface>
        <Stack
          component="form"
          p="md"
          onSubmit={(event) => {
            event.preventDefault()
            check.mutate(form)
          }}
        >
          <Textarea
            ref={textarea}
            label={t.manifests}
            placeholder={t.placeholder}
            value={form.content}
            onChange={({ target }) => change({ content: target.value })}
            rows={14}
            resize="vertical"
            wrap="off"
            spellCheck={false}
            autoCapitalize="off"
            styles={{ input: { fontFamily: 'var(--mantine-font-family-monospace)' } }}
          />
          <Group align="end">
            <TextInput
              label={t.namespace}
              placeholder={usual ?? 'default'}
              value={form.ns}
              onChange={({ target }) => change({ ns: target.value })}
            />
            <Checkbox label={t.all} checked={form.all} onChange={({ target }) => change({ all: target.checked })} mb={8} />
            <FileButton accept=".yaml,.yml,.json" resetRef={resetFile} onChange={(file) => void open(file)}>
              {(props) => (
                <Button {...props} variant="default" leftSection={<FileUp size={14} />} ml="auto">
                  {t.open}
                </Button>
              )}
            </FileButton>
            <Button type="submit" disabled={!form.content.trim()} loading={check.isPending}>
              {t.check}
            </Button>
          </Group>
        </Stack>
      </Surface>
      <RefusalNotice refusal={check.error} action={blamed && <LineButton line={blamed.line} onShow={showLine} />} />
      {check.data && check.variables !== form && <Notice tone="info">{t.edited}</Notice>}
      {check.data && <CheckResult result={check.data} onShowLine={showLine} />}
    </Stack>
  )
}

function selectLine(textarea: HTMLTextAreaElement, line: number) {
  const lines = textarea.value.split('\n')
  const end = lines.slice(0, line).join('\n').length
  textarea.focus()
  textarea.setSelectionRange(end - (lines[line - 1]?.length ?? 0), end)
  textarea.scrollTop = (textarea.scrollHeight * (line - 0.5)) / lines.length - textarea.clientHeight / 2
}
