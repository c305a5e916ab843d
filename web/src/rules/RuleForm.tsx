import { Button, Group, Stack } from '@mantine/core'
import { type ReactNode, useEffect, useRef, useState } from 'react'
import type { FieldErrors, Refusal } from '../api/refusal'
import type { Rule, SectionName } from '../api/types'
import { RefusalNotice } from '../common/Notice'
import { t as common } from '../common/text'
import { forms } from './forms'
import { useChoices } from './forms/choices'
import classes from './rules.module.css'
import { sections } from './sections'

interface Props {
  section: SectionName
  rule: Rule
  /** What the server says against the rule as it stands. */
  refusal?: Refusal | null
  /** The place of the rule's edit in the request that was refused. */
  index?: number
  /** It joins a term, and so is as strong as that term. */
  inTerm?: boolean
  submitLabel: string
  onChange: (rule: Rule) => void
  onSubmit: () => void
  onCancel: () => void
  children?: ReactNode
}

/** Until the form is submitted, a field that is merely still empty is not held against the user. */
function errorsToShow({ refusal, index, rule }: Props, submitted: boolean): FieldErrors {
  const byInput = Object.entries(refusal?.byField(index) ?? {}).map(([path, msg]) => [path.replace(/[.[].*/, ''), msg] as const)
  const typedIn = (field: string) => field !== 'operator' && !!rule[field as keyof Rule] && !field.endsWith('Selector')
  return Object.fromEntries(byInput.filter(([field]) => submitted || typedIn(field)))
}

export function RuleForm(props: Props) {
  const { section, rule, refusal, inTerm, submitLabel, onChange, onSubmit, onCancel, children } = props
  const { Fields } = forms[section]
  const [submitted, setSubmitted] = useState(false)
  const choices = useChoices(section)
  const element = useRef<HTMLFormElement>(null)
  useEffect(() => element.current?.focus(), [])
  const set = (changes: Rule) => onChange({ ...rule, ...changes })
  return (
    <form
      ref={element}
      tabIndex={-1}
      className={classes.form}
      aria-label={sections[section].title}
      onSubmit={(event) => {
        event.preventDefault()
        setSubmitted(true)
        onSubmit()
      }}
    >
      <Stack gap="sm">
        {children}
        <Fields key={section} form={{ rule, set, choices, inTerm, errors: errorsToShow(props, submitted) }} />
        {submitted && <RefusalNotice refusal={refusal} />}
        <Group gap="xs" justify="flex-end">
          <Button variant="default" size="xs" onClick={onCancel}>
            {common.cancel}
          </Button>
          <Button type="submit" size="xs">
            {submitLabel}
          </Button>
        </Group>
      </Stack>
    </form>
  )
}
