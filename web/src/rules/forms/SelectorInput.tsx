import { Box, Button, Group, Input, Select, Stack, Text, TextInput } from '@mantine/core'
import { Plus, X } from 'lucide-react'
import { useState } from 'react'
import { IconButton } from '../../common/IconButton'
import classes from '../rules.module.css'
import { t } from '../text'
import { operators } from '../words'
import { type Form, WordList } from './inputs'
import { type Condition, conditionsOf, selectorOf, takesValues } from './selector'

const options = (['Is', 'In', 'NotIn', 'Exists', 'DoesNotExist'] as const).map((value) => ({
  value,
  label: value === 'Is' ? t.is : operators[value],
}))

type Line = Condition & { id: number }

export function SelectorInput({ form, field }: { form: Form; field: 'labelSelector' | 'namespaceSelector' }) {
  const [lines, setLines] = useState(() => conditionsOf(form.rule[field]).map((line, id): Line => ({ ...line, id })))
  const update = (next: Line[]) => {
    setLines(next)
    form.set({ [field]: selectorOf(next) })
  }
  const add = () => update([...lines, { key: '', operator: 'Is', id: (lines.at(-1)?.id ?? 0) + 1 }])
  return (
    <Stack gap={6}>
      {lines.map((line) => (
        <ConditionLine
          key={line.id}
          line={line}
          onChange={(changes) => update(lines.map((other) => (other === line ? { ...line, ...changes } : other)))}
          onRemove={() => update(lines.filter((other) => other !== line))}
        />
      ))}
      {form.errors[field] && <Input.Error>{form.errors[field]}</Input.Error>}
      <Group gap="xs">
        <Button variant="subtle" size="compact-xs" leftSection={<Plus size={13} />} onClick={add}>
          {t.addCondition}
        </Button>
        {lines.length === 0 && form.rule[field] && (
          <Text size="xs" c="dimmed">
            {t.matchesAll}
          </Text>
        )}
      </Group>
    </Stack>
  )
}

interface LineProps {
  line: Condition
  onChange: (changes: Partial<Condition>) => void
  onRemove: () => void
}

function ConditionLine({ line: { key, operator, values }, onChange, onRemove }: LineProps) {
  return (
    <div className={classes.condition}>
      <TextInput
        flex={1}
        aria-label={t.label}
        placeholder={t.label}
        value={key}
        onChange={(e) => onChange({ key: e.target.value })}
      />
      <Select
        w={130}
        aria-label={t.operator}
        data={options}
        value={operator}
        onChange={(next) => next && onChange({ operator: next })}
      />
      <Box flex={1}>
        {operator === 'Is' ? (
          <TextInput
            aria-label={t.value}
            placeholder={t.value}
            value={values?.[0] ?? ''}
            onChange={(e) => onChange({ values: [e.target.value] })}
          />
        ) : (
          takesValues(operator) && (
            <WordList aria-label={t.values} values={values} onChange={(next) => onChange({ values: next })} />
          )
        )}
      </Box>
      <IconButton icon={X} label={t.removeCondition} onClick={onRemove} />
    </div>
  )
}
