import { Button, Checkbox, Group, Modal, Stack } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { Copy } from 'lucide-react'
import { useState } from 'react'
import { useNavigate } from 'react-router'
import { copyRules } from '../api/object'
import type { Rule } from '../api/types'
import { bulkLink } from '../bulk/setup'
import { RefusalNotice } from '../common/Notice'
import { sections, workloadSections } from '../rules/sections'
import { useEditor } from './context'
import { t } from './text'

export function CopyRules() {
  const [open, setOpen] = useState(false)
  return (
    <>
      <Button variant="default" leftSection={<Copy size={15} />} onClick={() => setOpen(true)}>
        {t.copyTo}
      </Button>
      <Modal opened={open} onClose={() => setOpen(false)} title={t.copyTo}>
        <CopyForm />
      </Modal>
    </>
  )
}

/** Turns the stored rules into edits, and hands them to the bulk page. */
function CopyForm() {
  const { target, template, scheduling } = useEditor()
  const navigate = useNavigate()
  const held = workloadSections.filter((name) => name in scheduling.editable)
  const holdsRules = (rows: Rule[] = []) =>
    rows.some((row) => (row.template ?? template) === template && row.value !== 'default-scheduler')
  const [chosen, setChosen] = useState<string[]>(
    held.filter((name) => name !== 'rollout' && holdsRules(scheduling.sections[name])),
  )
  const [replace, setReplace] = useState(false)
  const copy = useMutation({
    mutationFn: () => copyRules(target, { template: template || undefined, sections: chosen.join(','), replace }),
    onSuccess: ({ edits }) => navigate(bulkLink(target.cluster, { edits }, target.ns === '-' ? {} : { ns: target.ns })),
  })
  return (
    <Stack>
      <Checkbox.Group label={t.copySections} value={chosen} onChange={setChosen}>
        <Stack gap={8} mt="xs">
          {held.map((name) => (
            <Checkbox key={name} value={name} label={sections[name].title} />
          ))}
        </Stack>
      </Checkbox.Group>
      <Checkbox label={t.copyReplace} checked={replace} onChange={(event) => setReplace(event.target.checked)} mt="xs" />
      <RefusalNotice refusal={copy.error} />
      <Group justify="flex-end">
        <Button disabled={chosen.length === 0} loading={copy.isPending} onClick={() => copy.mutate()}>
          {t.chooseTargets}
        </Button>
      </Group>
    </Stack>
  )
}
