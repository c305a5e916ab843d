import { Checkbox, Text } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { RuleForm } from '../rules/RuleForm'
import { type OpenForm, useEditor } from './context'
import { isPreferred, nextTerm } from './draft'
import { t } from './text'

/** The open rule. The preview follows it as it is typed, and it joins the draft once the server accepts it. */
export function DraftForm({ form }: { form: OpenForm }) {
  const { template, draft, live, setForm, withForm, rowsOf } = useEditor()
  const { edits, index } = withForm(form)
  const close = () => setForm(undefined)
  const save = useMutation({ mutationFn: () => draft.propose(edits, form.basis), onSuccess: close })
  const update = (changes: Partial<OpenForm>) => {
    save.reset()
    setForm({ ...form, ...changes })
  }
  const loose = !form.row && !form.term
  const joinsEveryTerm =
    loose && form.section === 'node_affinity' && !isPreferred(form.rule) && nextTerm(rowsOf(form.section)) > 1
  return (
    <RuleForm
      section={form.section}
      rule={form.rule}
      refusal={save.error ?? live.refusal}
      index={index}
      submitLabel={t.addToDraft}
      onChange={(rule) => update({ rule })}
      onSubmit={() => (form.rule === form.row?.rule ? close() : save.mutate())}
      onCancel={close}
    >
      {joinsEveryTerm && (
        <Text size="xs" c="dimmed">
          {t.inEveryTerm}
        </Text>
      )}
      {loose && template && (
        <Checkbox
          size="xs"
          label={t.everyTemplate}
          checked={!!form.everyTemplate}
          onChange={(e) => update({ everyTemplate: e.target.checked })}
        />
      )}
    </RuleForm>
  )
}
