import { Checkbox } from '@mantine/core'
import { t } from '../text'
import { rolloutKeys, settings } from '../words'
import { Advanced, Count, Dropdown, type Form, Line, Segments, Strength, Word, Words } from './inputs'
import { SelectorInput } from './SelectorInput'

function PodsAndDomain({ form }: { form: Form }) {
  const { rule, set, errors, choices } = form
  const choose = (whose: string) =>
    set(
      whose === 'own'
        ? { self: true, labelSelector: undefined }
        : { self: undefined, labelSelector: { matchLabels: { '': '' } } },
    )
  return (
    <>
      <Line>
        <Word form={form} field="topologyKey" label={t.topologyKey} choices={choices.topologyKeys} />
        <Segments
          label={t.whichPods}
          options={{ own: t.ownPods, labels: t.byLabels }}
          value={rule.self ? 'own' : 'labels'}
          error={errors.self}
          onChange={choose}
        />
      </Line>
      {!rule.self && <SelectorInput form={form} field="labelSelector" />}
    </>
  )
}

export function PodAffinityFields({ form }: { form: Form }) {
  const { rule, set } = form
  return (
    <>
      <PodsAndDomain form={form} />
      <Strength form={form} />
      <Advanced used={[rule.namespaces, rule.namespaceSelector, rule.matchLabelKeys, rule.mismatchLabelKeys]}>
        <Words form={form} field="namespaces" label={t.namespaces} placeholder={t.ownNamespace} />
        <Checkbox
          size="xs"
          label={t.byNamespaceLabels}
          checked={!!rule.namespaceSelector}
          onChange={(event) => set({ namespaceSelector: event.target.checked ? {} : undefined })}
        />
        {rule.namespaceSelector && <SelectorInput form={form} field="namespaceSelector" />}
        <Line>
          <Words form={form} field="matchLabelKeys" label={t.matchLabelKeys} />
          <Words form={form} field="mismatchLabelKeys" label={t.mismatchLabelKeys} />
        </Line>
      </Advanced>
    </>
  )
}

export function SpreadFields({ form }: { form: Form }) {
  const { rule, set, errors } = form
  const hard = rule.whenUnsatisfiable === 'DoNotSchedule'
  const policy = (field: 'nodeAffinityPolicy' | 'nodeTaintsPolicy', on: string, label: string) => (
    <Checkbox
      size="xs"
      label={label}
      error={errors[field]}
      checked={rule[field] === on}
      onChange={(e) => set({ [field]: e.target.checked ? on : undefined })}
    />
  )
  return (
    <>
      <PodsAndDomain form={form} />
      <Line>
        <Segments
          label={t.strength}
          options={{ DoNotSchedule: t.required, ScheduleAnyway: t.preferred }}
          value={hard ? 'DoNotSchedule' : 'ScheduleAnyway'}
          error={errors.whenUnsatisfiable}
          onChange={(whenUnsatisfiable) => set({ whenUnsatisfiable, minDomains: undefined })}
        />
        <Count form={form} field="maxSkew" label={t.maxSkew} />
      </Line>
      <Advanced used={[rule.minDomains, rule.matchLabelKeys, rule.nodeAffinityPolicy, rule.nodeTaintsPolicy]}>
        <Line>
          <Words form={form} field="matchLabelKeys" label={t.matchLabelKeys} />
          {hard && <Count form={form} field="minDomains" label={t.minDomains} />}
        </Line>
        {policy('nodeAffinityPolicy', 'Ignore', t.ignoreAffinity)}
        {policy('nodeTaintsPolicy', 'Honor', t.honorTaints)}
      </Advanced>
    </>
  )
}

function Setting({ form, options, placeholder }: { form: Form; options: Record<string, string>; placeholder?: string }) {
  const { rule, set, errors, choices } = form
  return (
    <Line>
      <Dropdown
        label={t.setting}
        options={options}
        value={rule.key ?? ''}
        error={errors.key}
        onChange={(key) => set({ key, value: undefined })}
      />
      <Word form={form} field="value" label={t.value} placeholder={placeholder} choices={choices.settingValues(rule.key)} />
    </Line>
  )
}

export const PodSettingFields = ({ form }: { form: Form }) => <Setting form={form} options={settings} />

/** For many workloads at once. One workload has the Rollout page. */
export const RolloutFields = ({ form }: { form: Form }) => (
  <Setting form={form} options={rolloutKeys} placeholder={t.amountExample} />
)
