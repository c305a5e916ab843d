import { Button, Group, SegmentedControl, Select, Stack, Text, TextInput } from '@mantine/core'
import { Plus, RotateCcw, Trash2 } from 'lucide-react'
import type { Rule } from '../api/types'
import { IconButton } from '../common/IconButton'
import { Panel } from '../common/Panel'
import { Tag } from '../common/Tag'
import { lockOf, useEditor } from '../editor/context'
import { valueOf } from '../rules/conditions'
import { sections } from '../rules/sections'
import { rolloutKeys, wordFor } from '../rules/words'
import { amountOf, editOf, withSetting } from './amounts'
import { NoPicture, PodPicture } from './PodPicture'
import { t } from './text'

/** The settings as the draft leaves them, each with the pods that the server says it comes to. */
function useSettings() {
  const { scheduling, draft, rowsOf } = useEditor()
  const stored: Rule[] = scheduling.sections.rollout ?? []
  const after: Rule[] = (draft.size > 0 && draft.preview?.sections.rollout) || stored
  // Canary steps keep the numbers that they were read with, which is how edits name them.
  const steps = rowsOf('rollout')
    .filter(({ rule, state }) => rule.key === 'setWeight' && state !== 'removed')
    .map(({ rule }) => ({ ...rule, pods: after.find(({ key, value }) => key === rule.key && value === rule.value)?.pods }))
  return {
    settings: [...after.filter(({ key }) => key !== 'setWeight'), ...steps],
    set: (rule: Rule) => {
      const excludes = scheduling.rolloutKeys.find(({ key }) => key === rule.key)?.excludes
      draft.set({ ...draft.value, edits: withSetting(draft.value.edits ?? [], draft.accepted, rule, excludes) })
    },
  }
}

export function RolloutPanel() {
  const { scheduling, draft, frozen } = useEditor()
  const { settings, set } = useSettings()
  const { title, hint, icon } = sections.rollout
  const pods = (key: string) => settings.find((setting) => setting.key === key)?.pods ?? undefined
  const type = settings.find(({ key }) => key === 'type')?.value
  const { replicas } = scheduling.progress
  const down = type === 'Recreate' ? replicas : type === 'OnDelete' ? undefined : pods('maxUnavailable')
  const lastWeight = Number(settings.findLast(({ key }) => key === 'setWeight')?.value ?? 0)
  const locked = frozen || !!lockOf(scheduling, 'rollout')
  return (
    <Panel title={title} hint={hint} icon={icon}>
      <Stack>
        {down !== undefined &&
          (draft.refusal ? <NoPicture /> : <PodPicture replicas={replicas} down={down} extra={pods('maxSurge') ?? 0} />)}
        {settings.map((setting) => (
          <Setting
            key={`${setting.key ?? ''}${setting.step ?? ''}`}
            setting={setting}
            locked={locked}
            onChange={(value) => set({ ...setting, value })}
          />
        ))}
        {!locked && lastWeight < 100 && scheduling.rolloutKeys.some(({ key }) => key === 'setWeight') && (
          <Button
            variant="subtle"
            size="compact-sm"
            w="fit-content"
            leftSection={<Plus size={14} />}
            onClick={() => set({ key: 'setWeight', value: Math.min(100, lastWeight + 20) })}
          >
            {t.addStep}
          </Button>
        )}
      </Stack>
    </Panel>
  )
}

function Setting({ setting, locked, onChange }: { setting: Rule; locked: boolean; onChange: (value?: number | string) => void }) {
  const { scheduling, draft } = useEditor()
  const takes = scheduling.rolloutKeys.find(({ key }) => key === setting.key)
  const { edits = [] } = draft.value
  const index = editOf(edits, setting)
  const edit = edits[index]
  const value = valueOf(edit && edit.verb !== 'delete' ? edit.rule : setting)
  const error = draft.refusal?.fields.find((field) => field.edit === index)?.msg
  const isStep = typeof setting.step === 'number'
  const label = isStep ? t.step((setting.step ?? 0) + 1) : wordFor(rolloutKeys, setting.key)
  if (takes?.choices) {
    return (
      <Select
        w={300}
        label={label}
        description={t.types[value]}
        data={takes.choices}
        value={value}
        error={error}
        disabled={locked}
        onChange={(type) => onChange(type ?? undefined)}
      />
    )
  }
  const [digits, percent] = [value.replace(/%$/, ''), value.endsWith('%')]
  const beside = (input: React.ReactNode) => (
    <Group gap="xs" mb={error ? 5 : 0} mt={5}>
      {input}
      {takes?.percent && (
        <SegmentedControl
          aria-label={t.unit(label)}
          disabled={locked}
          data={[
            { value: 'count', label: t.count },
            { value: 'percent', label: t.percent },
          ]}
          value={percent ? 'percent' : 'count'}
          onChange={(unit) => onChange(amountOf(digits, unit === 'percent'))}
        />
      )}
      <Text size="sm" fw={600} role="status">
        {!draft.refusal && typeof setting.pods === 'number' && `= ${t.comesTo(setting.pods, scheduling.progress.replicas)}`}
      </Text>
      {setting.default && <Tag>{t.isDefault}</Tag>}
      {!setting.default && !locked && (
        <IconButton
          icon={isStep ? Trash2 : RotateCcw}
          label={isStep ? t.removeStep(label) : t.useDefault(label)}
          onClick={() => onChange()}
        />
      )}
    </Group>
  )
  return (
    <TextInput
      label={label}
      description={takes?.excludes ? t.excludes(setting.key ?? '', wordFor(rolloutKeys, takes.excludes)) : setting.key}
      inputMode="numeric"
      wrapperProps={{ role: 'group', 'aria-label': label }}
      styles={{ wrapper: { width: 104, margin: 0 } }}
      inputContainer={beside}
      rightSection={percent && '%'}
      value={digits}
      error={error}
      disabled={locked}
      onChange={(event) => onChange(amountOf(event.target.value, percent))}
    />
  )
}
