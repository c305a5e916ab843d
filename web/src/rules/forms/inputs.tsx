// Inputs that are bound to one field of a rule. An emptied input makes its field absent, never "" or 0.
import { Autocomplete, Group, Input, NumberInput, SegmentedControl, Select, Stack, TagsInput, Text } from '@mantine/core'
import { type ReactNode, useRef, useState } from 'react'
import type { FieldErrors } from '../../api/refusal'
import type { Rule } from '../../api/types'
import { t as common } from '../../common/text'
import classes from '../rules.module.css'
import { t } from '../text'
import type { Choice, Choices } from './choices'

export interface Form {
  rule: Rule
  set: (changes: Rule) => void
  errors: FieldErrors
  choices: Choices
  inTerm?: boolean
}

type FieldOf<T> = { [K in keyof Rule]-?: T extends Rule[K] ? K : never }[keyof Rule]

interface Bound<T> {
  form: Form
  field: FieldOf<T>
  label: string
  placeholder?: string
}

/** Offers the cluster's own values, with the nodes that have each. Any other text is allowed too. */
export function offering(choices: Choice[] = []) {
  const counts = new Map(choices.map(({ value, nodes }) => [value, nodes]))
  const renderOption = ({ option }: { option: { value: string } }) => (
    <Group justify="space-between" wrap="nowrap" w="100%">
      {option.value}
      <Text span size="xs" c="dimmed" flex="none">
        {counts.get(option.value) !== undefined && common.nodes(counts.get(option.value) ?? 0)}
      </Text>
    </Group>
  )
  const comboboxProps = { width: 'max-content', position: 'bottom-start', shadow: 'md' } as const
  return { data: [...counts.keys()].filter(Boolean), renderOption, comboboxProps, spellCheck: false }
}

export function Word({ form, field, choices, ...rest }: Bound<string> & { choices?: Choice[] }) {
  const value = form.rule[field]
  return (
    <Autocomplete
      {...rest}
      {...offering(choices)}
      value={typeof value === 'string' ? value : ''}
      error={form.errors[field]}
      onChange={(text) => form.set({ [field]: text || undefined })}
    />
  )
}

export function Count({ form, field, ...rest }: Bound<number> & { description?: string }) {
  return (
    <NumberInput
      {...rest}
      hideControls
      inputWrapperOrder={['label', 'input', 'description', 'error']}
      value={(form.rule[field] as number | undefined) ?? ''}
      error={form.errors[field]}
      onChange={(typed) => form.set({ [field]: typed === '' ? undefined : Number(typed) })}
    />
  )
}

interface ListProps {
  label?: string
  'aria-label'?: string
  placeholder?: string
  error?: string
  choices?: Choice[]
  values?: string[]
  onChange: (values: string[] | undefined) => void
}

/** Several words. The one still being typed counts already, so that the map follows it and Save cannot miss it. */
export function WordList({ values = [], choices, onChange, ...rest }: ListProps) {
  const [shown, setShown] = useState({ tags: values, typing: '' })
  const latest = useRef(shown)
  const update = (changes: Partial<typeof shown>) => {
    const next = { ...latest.current, ...changes }
    if (next.tags === latest.current.tags && next.typing === latest.current.typing) return
    setShown((latest.current = next))
    const words = [...new Set([...next.tags, ...(next.typing.trim() ? [next.typing.trim()] : [])])]
    onChange(words.length > 0 ? words : undefined)
  }
  return (
    <TagsInput
      {...rest}
      {...offering(choices)}
      limit={50}
      withScrollArea={false}
      splitChars={[',', '，', ' ']}
      isDuplicate={(word, tags) => tags.includes(word)}
      value={shown.tags}
      searchValue={shown.typing}
      onChange={(tags) => update({ tags })}
      onSearchChange={(typing) => update({ typing })}
    />
  )
}

export function Words({ form, field, ...rest }: Bound<string[]> & { choices?: Choice[] }) {
  const values = form.rule[field] as string[] | undefined
  return <WordList {...rest} values={values} error={form.errors[field]} onChange={(words) => form.set({ [field]: words })} />
}

interface OptionsProps<Value extends string> {
  label: string
  options: Record<Value, string>
  value: NoInfer<Value>
  error?: string
  onChange: (value: NoInfer<Value>) => void
}

const dataOf = (options: Record<string, string>) => Object.entries(options).map(([value, label]) => ({ value, label }))

export function Dropdown({ options, onChange, ...rest }: OptionsProps<string>) {
  return <Select {...rest} data={dataOf(options)} onChange={(value) => onChange(value ?? '')} />
}

export function Segments<Value extends string>({ label, options, value, error, onChange }: OptionsProps<Value>) {
  return (
    <Input.Wrapper label={label} labelElement="div" error={error}>
      <SegmentedControl
        fullWidth
        aria-label={label}
        data={dataOf(options)}
        value={value}
        onChange={(next) => onChange(next as Value)}
      />
    </Input.Wrapper>
  )
}

export const Line = ({ children }: { children: ReactNode }) => <div className={classes.fields}>{children}</div>

/** Fields that few rules use. They start open if any of them holds something. */
export function Advanced({ used, children }: { used: unknown[]; children: ReactNode }) {
  const [open] = useState(used.some(Boolean))
  return (
    <details className={classes.advanced} open={open}>
      <summary>{t.advanced}</summary>
      <Stack gap="xs" mt="xs">
        {children}
      </Stack>
    </details>
  )
}

/** Required, or preferred with a weight. Emptying the weight's box must not turn a wish into a demand, so it counts as 0. */
export function Strength({ form }: { form: Form }) {
  const soft = typeof form.rule.weight === 'number'
  return (
    <Line>
      <Segments
        label={t.strength}
        options={{ required: t.required, preferred: t.preferred }}
        value={soft ? 'preferred' : 'required'}
        onChange={(strength) => form.set({ weight: strength === 'preferred' ? 50 : undefined })}
      />
      {soft ? (
        <NumberInput
          hideControls
          label={t.weightRange}
          value={form.rule.weight || ''}
          error={form.errors.weight}
          onChange={(typed) => form.set({ weight: Number(typed) })}
        />
      ) : (
        <div />
      )}
    </Line>
  )
}
