import { Autocomplete, Button, Grid, Group, Modal, Radio, Stack, Text, Title } from '@mantine/core'
import { useMutation, type UseQueryResult } from '@tanstack/react-query'
import { Sparkles } from 'lucide-react'
import { useState } from 'react'
import { api, dataOf } from '../api/client'
import type { Edit, Schemas } from '../api/types'
import { RefusalNotice } from '../common/Notice'
import { Awaiting } from '../common/states'
import { t as common } from '../common/text'
import { EditList } from '../rules/EditList'
import { offering } from '../rules/forms/inputs'
import { t } from './text'
import { useParameters } from './useParameters'

interface Props {
  submitLabel: string
  /** It may refuse the edits, by throwing. */
  onEdits: (edits: Edit[]) => Promise<void> | void
}

type Offered = Props & { presets: UseQueryResult<{ rows: Schemas['Preset'][] }> }

export function PresetButton({ presets, disabled, submitLabel, onEdits }: Offered & { disabled?: boolean }) {
  const [open, setOpen] = useState(false)
  const take = async (edits: Edit[]) => {
    await onEdits(edits)
    setOpen(false)
  }
  if (presets.data?.rows.length === 0) return null
  return (
    <>
      <Button variant="default" leftSection={<Sparkles size={15} />} disabled={disabled} onClick={() => setOpen(true)}>
        {t.open}
      </Button>
      <Modal opened={open} onClose={() => setOpen(false)} size={840} title={t.title}>
        <Presets presets={presets} submitLabel={submitLabel} onEdits={take} />
      </Modal>
    </>
  )
}

function Presets({ presets, ...props }: Offered) {
  const [name, setName] = useState<string>()
  if (!presets.data) return <Awaiting read={presets} />
  const { rows } = presets.data
  const chosen = rows.find((preset) => preset.name === name) ?? rows[0]
  return (
    <Grid gap="lg">
      <Grid.Col span={{ base: 12, sm: 4.6 }}>
        <Radio.Group aria-label={t.presets} value={chosen?.name} onChange={setName}>
          <Stack gap={14} py={4}>
            {rows.map((preset) => (
              <Radio key={preset.name} value={preset.name} label={preset.title} />
            ))}
          </Stack>
        </Radio.Group>
      </Grid.Col>
      <Grid.Col span={{ base: 12, sm: 7.4 }}>{chosen && <PresetForm key={chosen.name} preset={chosen} {...props} />}</Grid.Col>
    </Grid>
  )
}

const examples = { label: 'pool=gpu', taint: 'gpu=true:NoSchedule', text: '' }

function PresetForm({ preset, submitLabel, onEdits }: Props & { preset: Schemas['Preset'] }) {
  const { choices, values: parameters, waiting, set } = useParameters(preset.parameters)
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
            placeholder={fallback ?? (examples[type] && common.example(examples[type]))}
            value={parameters[name] ?? ''}
            error={errors[name]}
            onChange={(value) => set(name, value)}
          />
        ))}
        {!preset.parameters.some(({ name }) => errors[name]) && <RefusalNotice refusal={take.error} />}
        <Group justify="space-between" mt="auto" wrap="nowrap">
          <Text size="xs" c="dimmed">
            {t.leavesOthers}
          </Text>
          <Button type="submit" flex="none" loading={take.isPending || waiting}>
            {submitLabel}
          </Button>
        </Group>
      </Stack>
    </form>
  )
}
