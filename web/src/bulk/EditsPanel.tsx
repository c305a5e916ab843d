import { Box, Button, Checkbox, Group, Stack } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { Plus } from 'lucide-react'
import { useState } from 'react'
import { api, dataOf } from '../api/client'
import type { Edit, Rule, SectionName } from '../api/types'
import { Panel } from '../common/Panel'
import { PresetButton } from '../presets/PresetButton'
import { EditList } from '../rules/EditList'
import { forms } from '../rules/forms'
import { Dropdown, Line, Segments } from '../rules/forms/inputs'
import { RuleForm } from '../rules/RuleForm'
import { nodeSections, sections, workloadSections } from '../rules/sections'
import { t, wordsFor } from './text'

interface Props {
  /** The targets are nodes, and not workloads. */
  nodes: boolean
  edits: Edit[]
  onChange: (edits: Edit[]) => void
  everyTemplate: boolean
  onEveryTemplate: (every: boolean) => void
}

export function EditsPanel({ nodes, edits, onChange, everyTemplate, onEveryTemplate }: Props) {
  const [adding, setAdding] = useState(false)
  const presets = useQuery({
    queryKey: ['presets'],
    queryFn: () => dataOf(api.GET('/k8s/presets')),
    select: ({ rows }) => ({
      rows: rows.filter(({ edits }) => edits.every(({ section }) => workloadSections.includes(section as SectionName))),
    }),
    enabled: !nodes,
  })
  const add = (some: Edit[]) => {
    onChange([...edits, ...some])
    setAdding(false)
  }
  const actions = (
    <Group gap="xs">
      {!nodes && <PresetButton presets={presets} disabled={adding} submitLabel={t.addEdits} onEdits={add} />}
      <Button variant="default" leftSection={<Plus size={15} />} disabled={adding} onClick={() => setAdding(true)}>
        {t.addEdit}
      </Button>
    </Group>
  )
  return (
    <Panel title={t.what} hint={wordsFor(nodes).whatHint} action={actions}>
      {(edits.length > 0 || adding) && (
        <Stack gap="sm">
          {edits.length > 0 && <EditList edits={edits} onDrop={(index) => onChange(edits.toSpliced(index, 1))} />}
          {adding && <EditForm nodes={nodes} onDone={add} />}
          {!nodes && (
            <Checkbox
              size="xs"
              label={t.everyTemplate}
              checked={everyTemplate}
              onChange={(event) => onEveryTemplate(event.target.checked)}
            />
          )}
        </Stack>
      )}
    </Panel>
  )
}

const optionsOf = (names: SectionName[]) => Object.fromEntries(names.map((name) => [name, sections[name].title]))

const blankOf = (section: SectionName): { section: SectionName; rule: Rule } => ({ section, rule: forms[section].blank })

/** A toleration goes in every form that the sentence covers. With no key that would be all of them, so it is only the keyless one. */
function removal(section: SectionName, rule: Rule): Edit {
  const edit: Edit = { verb: 'delete', section, rule, ifPresent: true }
  if (section !== 'tolerations' || !rule.key) return edit
  // The server takes an empty value for any value, so the edit's sentence must say that too.
  const namesValue = typeof rule.value === 'string' && rule.value.trim() !== ''
  return { ...edit, all: true, rule: namesValue ? rule : { ...rule, operator: 'Exists', value: undefined } }
}

/** An edit for workloads that are not known yet, so it is the plan that checks it. */
function EditForm({ nodes, onDone }: { nodes: boolean; onDone: (edits: Edit[]) => void }) {
  const [verb, setVerb] = useState<keyof typeof t.verbs>('add')
  const [{ section, rule }, setRule] = useState(blankOf(nodes ? 'taints' : 'tolerations'))
  const removable = section !== 'node_settings'
  return (
    <Box maw={720}>
      <RuleForm
        section={section}
        rule={rule}
        submitLabel={t.keepEdit}
        onChange={(next) => setRule({ section, rule: next })}
        onSubmit={() => onDone([verb === 'delete' && removable ? removal(section, rule) : { verb: 'add', section, rule }])}
        onCancel={() => onDone([])}
      >
        <Line>
          <Dropdown
            label={t.section}
            options={optionsOf(nodes ? nodeSections : workloadSections)}
            value={section}
            onChange={(name) => setRule(blankOf(name as SectionName))}
          />
          {removable && <Segments label={t.action} options={t.verbs} value={verb} onChange={setVerb} />}
        </Line>
      </RuleForm>
    </Box>
  )
}
