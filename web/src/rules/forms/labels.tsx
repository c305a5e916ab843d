import { Checkbox } from '@mantine/core'
import { t } from '../text'
import { operators } from '../words'
import { Advanced, Count, Dropdown, type Form, Line, Segments, Strength, Word, Words } from './inputs'
import { takesValues } from './selector'

const { In, NotIn, Exists, DoesNotExist } = operators

export function LabelFields({ form }: { form: Form }) {
  return (
    <Line>
      <Word form={form} field="key" label={t.nodeLabel} choices={form.choices.labelKeys} />
      <Word form={form} field="value" label={t.value} choices={form.choices.labelValues(form.rule.key)} />
    </Line>
  )
}

function Requirement({ form, label, options }: { form: Form; label: string; options: Record<string, string> }) {
  const { rule, set, errors, choices } = form
  const changeOperator = (operator: string) => set({ operator, values: takesValues(operator) ? rule.values : undefined })
  return (
    <Line>
      {!(rule.field && rule.key === 'metadata.name') && (
        <Word form={form} field="key" label={label} choices={choices.labelKeys} />
      )}
      <Dropdown
        label={t.operator}
        options={options}
        value={rule.operator ?? ''}
        error={errors.operator}
        onChange={changeOperator}
      />
      {takesValues(rule.operator) && (
        <Words key={String(rule.field)} form={form} field="values" label={t.values} choices={choices.labelValues(rule.key)} />
      )}
    </Line>
  )
}

export function NodeAffinityFields({ form }: { form: Form }) {
  const matchName = (on: boolean) =>
    form.set({ field: on || undefined, key: on ? 'metadata.name' : undefined, operator: 'In', values: undefined })
  return (
    <>
      <Requirement form={form} label={t.nodeLabel} options={form.rule.field ? { In, NotIn } : operators} />
      {!form.inTerm && <Strength form={form} />}
      <Checkbox size="xs" label={t.nodeName} checked={!!form.rule.field} onChange={(event) => matchName(event.target.checked)} />
    </>
  )
}

export function ClusterAffinityFields({ form }: { form: Form }) {
  const { rule, set, choices } = form
  const byName = rule.exclude ? 'exclude' : 'include'
  const choose = (way: string) =>
    set(
      way === 'label'
        ? { cluster: undefined, exclude: undefined, operator: 'In' }
        : { key: undefined, operator: undefined, values: undefined, field: undefined, exclude: way === 'exclude' || undefined },
    )
  return (
    <>
      {rule.operator ? (
        <Requirement form={form} label={t.label} options={{ In, NotIn, Exists, DoesNotExist }} />
      ) : (
        <Word form={form} field="cluster" label={t.member} choices={choices.members} />
      )}
      <Segments
        label={t.choose}
        options={{ include: t.include, exclude: t.exclude, label: t.byMemberLabel }}
        value={rule.operator ? 'label' : byName}
        onChange={choose}
      />
      <Advanced used={[rule.group]}>
        <Word form={form} field="group" label={t.affinityGroup} />
      </Advanced>
    </>
  )
}

export function ClusterWeightFields({ form }: { form: Form }) {
  return (
    <Line>
      <Word form={form} field="cluster" label={t.member} choices={form.choices.members} />
      <Count form={form} field="weight" label={t.weight} />
    </Line>
  )
}
