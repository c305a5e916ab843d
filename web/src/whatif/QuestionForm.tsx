import { Button, Group, Input, NumberInput, SegmentedControl, Select, Stack, TagsInput } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Plus, X } from 'lucide-react'
import { useMemo } from 'react'
import { Link } from 'react-router'
import { suggestionsQuery } from '../api/reads'
import type { FieldErrors } from '../api/refusal'
import { IconButton } from '../common/IconButton'
import { SettledInput } from '../common/SettledInput'
import { t as common } from '../common/text'
import { pageLink, useCluster } from '../shell/links'
import { type Addition, type Ask, type Asked, picksNodes } from './question'
import { splitLast } from './selector'
import { t } from './text'
import classes from './whatif.module.css'

interface Props {
  asked: Asked
  ask: Ask
  /** The label of the grid on show, which the address need not name. */
  each: string
  nodeNames: string[]
  errors: FieldErrors
}

const actions = (['lose', 'drain'] as const).map((value) => ({ value, label: t.actions[value] }))

export function QuestionForm({ asked, ask, each, nodeNames, errors }: Props) {
  const cluster = useCluster()
  const { action, selector, nodes, add } = asked
  const labels = useQuery(suggestionsQuery(cluster)).data?.topologyKeys.map(({ key }) => key) ?? []
  const orders = [
    { value: '', label: t.together, disabled: !picksNodes(asked) },
    ...[...new Set([...labels, each].filter(Boolean))].map((label) => ({ value: label, label: t.each(label) })),
  ]
  return (
    <Stack gap="xs" role="form" aria-label={t.question}>
      <div className={classes.question}>
        <Input.Wrapper label={t.action} labelElement="div" error={errors.action}>
          <SegmentedControl
            fullWidth
            aria-label={t.action}
            data={actions}
            value={action}
            onChange={(next) => ask({ action: next })}
          />
        </Input.Wrapper>
        <SelectorInput value={selector} error={errors.selector} onChange={(text) => ask({ selector: text })} />
        <TagsInput
          label={t.nodes}
          placeholder={nodes.length > 0 ? undefined : t.nodesHint}
          data={nodeNames}
          limit={20}
          withScrollArea={false}
          splitChars={[',', ' ', '\n']}
          value={nodes}
          error={errors.nodes}
          onChange={(names) => ask({ nodes: names })}
        />
        <Select
          label={t.order}
          data={orders}
          value={each}
          error={errors.each}
          disabled={nodes.length > 0}
          onChange={(label) => ask({ each: label ?? '' })}
        />
      </div>
      <Additions add={add} nodeNames={nodeNames} errors={errors} onChange={(next) => ask({ add: next })} />
      <Group gap="xs">
        <Button
          variant="default"
          size="compact-sm"
          leftSection={<Plus size={13} />}
          onClick={() => ask({ add: [...add, { like: '', count: 1 }] })}
        >
          {t.addNodes}
        </Button>
        {(picksNodes(asked) || add.length > 0) && (
          <Button component={Link} to={pageLink('whatif', cluster, { action })} variant="subtle" size="compact-sm">
            {t.startOver}
          </Button>
        )}
      </Group>
    </Stack>
  )
}

/** Suggests the labels that nodes have, for the requirement that is being typed. */
function SelectorInput(props: { value: string; error?: string; onChange: (text: string) => void }) {
  const labels = useQuery(suggestionsQuery(useCluster())).data?.labels
  const { finished } = splitLast(props.value)
  const choices = useMemo(
    () =>
      (labels ?? [])
        // Zones and pools before hostnames, and last the labels that divide nothing.
        .toSorted((a, b) => Number(a.valueCount < 2) - Number(b.valueCount < 2) || a.valueCount - b.valueCount)
        .flatMap(({ key, values }) => values.filter(({ nodes }) => nodes > 0).map(({ value }) => `${finished}${key}=${value}`)),
    [labels, finished],
  )
  return (
    <SettledInput
      {...props}
      label={t.selector}
      placeholder={common.example('pool=spot')}
      data={choices}
      filter={({ search, limit }) => {
        const part = splitLast(search).last.toLowerCase()
        const found = choices.filter((choice) => choice !== search && choice.toLowerCase().includes(part, finished.length))
        return found.slice(0, limit).map((value) => ({ value, label: value }))
      }}
    />
  )
}

function Additions({
  add,
  nodeNames,
  errors,
  onChange,
}: Pick<Props, 'nodeNames' | 'errors'> & { add: Addition[]; onChange: (add: Addition[]) => void }) {
  // Only those that name a node are sent, and the server counts those.
  const sent = add.filter(({ like }) => like)
  return add.map((addition, i) => {
    const errorIn = (field: keyof Addition) => errors[`add[${sent.indexOf(addition)}].${field}`]
    return (
      <Group key={i} gap="xs" align="flex-start" wrap="nowrap">
        <NumberInput
          w={110}
          flex="none"
          label={t.count}
          hideControls
          allowDecimal={false}
          allowNegative={false}
          value={addition.count || ''}
          error={errorIn('count')}
          onChange={(count) => onChange(add.with(i, { ...addition, count: Number(count) }))}
        />
        <SettledInput
          w={320}
          label={t.like}
          data={nodeNames}
          limit={20}
          value={addition.like}
          error={errorIn('like')}
          onChange={(like) => onChange(add.with(i, { ...addition, like }))}
        />
        <div className={classes.besideInput}>
          <IconButton icon={X} label={t.removeAddition} onClick={() => onChange(add.toSpliced(i, 1))} />
        </div>
      </Group>
    )
  })
}
