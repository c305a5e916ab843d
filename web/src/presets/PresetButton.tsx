import { Autocomplete, Button, Grid, Group, Modal, Radio, Stack, Text, Title } from '@mantine/core'
import { useMutation, useQuery } from '@tanstack/react-query'
import { Sparkles } from 'lucide-react'
import { useState } from 'react'
import { api, dataOf } from '../api/client'
import { suggestionsQuery } from '../api/reads'
import type { Edit, Schemas } from '../api/types'
import { RefusalNotice } from '../common/Notice'
import { Awaiting } from '../common/states'
import { labelText, taintText } from '../rules/conditions'
import { EditList } from '../rules/EditList'
import type { Choice } from '../rules/forms/choices'
import { offering } from '../rules/forms/inputs'
import { useCluster } from '../shell/links'
import { t } from './text'

interface Props {
  submitLabel: string
  /** It may refuse the edits, by throwing. */
  onEdits: (edits: Edit[]) => Promise<void> | void
}

export function PresetButton({ disabled, submitLabel, onEdits }: Props & { disabled?: boolean }) {
  const [open, setOpen] = useState(false)
  const take = async (edits: Edit[]) => {
    await onEdits(edits)
    setOpen(false)
  }
  return (
    <>
      <Button variant="default" leftSection={<Sparkles size={15} />} disabled={disabled} onClick={() => setOpen(true)}>
        {t.open}
      </Button>
      <Modal opened={open} onClose={() => setOpen(false)} size={840} title={t.title}>
        <Presets submitLabel={submitLabel} onEdits={take} />
      </Modal>
    </>
  )
}

function Presets(props: Props) {
  const presets = useQuery({ queryKey: ['presets'], queryFn: () => dataOf(api.GET('/k8s/presets')) })
  const [name, setName] = useState<string>()
  if (!presets.data) return <Awaiting read={presets} />
  const { rows } = presets.data
  const chosen = rows.find((preset) => preset.name === name) ?? rows[0]
  return (
    <Grid gap="lg">
      <Grid.Col span={4.6}>
        <Radio.Group aria-label={t.presets} value={chosen?.name} onChange={setName}>
          <Stack gap={14} py={4}>
            {rows.map((preset) => (
              <Radio key={preset.name} value={preset.name} label={preset.title} />
            ))}
          </Stack>
        </Radio.Group>
      </Grid.Col>
      <Grid.Col span={7.4}>{chosen && <PresetForm key={chosen.name} preset={chosen} {...props} />}</Grid.Col>
    </Grid>
  )
}

function useParameterChoices(): Record<Schemas['PresetParameterType'], Choice[] | undefined> {
  const known = useQuery(suggestionsQuery(useCluster())).data
  // A pool's label has few values; a node's own name has as many as there are nodes.
  const labels = known?.labels.filter(({ valueCount, nodes }) => valueCount < nodes || nodes <= 1)
  return {
    label: labels?.flatMap(({ key, values }) =>
      values.filter(({ value }) => value).map(({ value, nodes }) => ({ value: labelText(key, value), nodes })),
    ),
    taint: known?.taints.filter(({ guarded }) => !guarded).map((taint) => ({ value: taintText(taint), nodes: taint.nodes })),
    text: undefined,
  }
}

const examples = { label: 'pool=gpu', taint: 'gpu=true:NoSchedule', text: '' }

function PresetForm({ preset, submitLabel, onEdits }: Props & { preset: Schemas['Preset'] }) {
  const choices = useParameterChoices()
  const [parameters, setParameters] = useState<Record<string, string>>({})
  const take = useMutation({
    async mutationFn() {
      const params = { path: { name: preset.name } }
      const { edits = [] } = await dataOf(api.POST('/k8s/presets/{name}/expand', { params, body: { parameters } }))
      await onEdits(edits)
    },
  })
  const errors = take.error?.byField() ?? {}
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault()
        take.mutate()
      }}
    >
      <Stack gap="sm" mih={260}>
        <Title order={3}>{preset.title}</Title>
        <Text size="sm">{preset.description}</Text>
        {preset.parameters.length === 0 && <EditList edits={preset.edits} />}
        {preset.parameters.map(({ name, title, type, optional, default: fallback }) => (
          <Autocomplete
            key={name}
            {...offering(choices[type])}
            label={optional ? t.optional(title || name) : title || name}
            placeholder={fallback ?? examples[type]}
            value={parameters[name] ?? ''}
            error={errors[name]}
            onChange={(value) => setParameters({ ...parameters, [name]: value })}
          />
        ))}
        {!preset.parameters.some(({ name }) => errors[name]) && <RefusalNotice refusal={take.error} />}
        <Group justify="space-between" mt="auto" wrap="nowrap">
          <Text size="xs" c="dimmed">
            {t.leavesOthers}
          </Text>
          <Button type="submit" flex="none" loading={take.isPending}>
            {submitLabel}
          </Button>
        </Group>
      </Stack>
    </form>
  )
}
