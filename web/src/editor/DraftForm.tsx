import { Checkbox, Text } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { RuleForm } from '../rules/RuleForm'
import { useEditor } from './context'
import { newTerm, type OpenForm, withForm } from './draft'
import { Caption, termsOf, termTitle } from './TermList'
import { t } from './text'

/** The open rule. The preview follows it as it is typed, and it joins the draft once the server accepts it. */
export function DraftForm({ form }: { form: OpenForm }) {
  const { template, draft, live, setForm, rowsOf } = useEditor()
  const close = () => setForm(undefined)
  const save = useMutation({ mutationFn: () => draft.propose(withForm(form)), onSuccess: close })
  const update = (changes: Partial<OpenForm>) => {
    save.reset()
    setForm({ ...form, ...changes })
  }
  const loose = !form.rowId && !form.termId
  const { required, preferred } = termsOf(rowsOf(form.section))
  const isPreferred = typeof form.rule.weight === 'number'
  const joinsEveryTerm = loose && !isPreferred && required.length > 1
  const sharesWeight = isPreferred && preferred.some((rows) => rows.length > 1 && rows.some(({ id }) => id === form.rowId))
  const term = termTitle(rowsOf(form.section), form.termId)
  return (
    <RuleForm
      section={form.section}
      rule={form.rule}
      refusal={save.error ?? live.refusal}
      index={form.draft.edits?.length ?? 0}
      inTerm={!!form.termId}
      submitLabel={t.addToDraft}
      onChange={(rule) => update({ rule })}
      onSubmit={() => save.mutate()}
      onCancel={close}
    >
      {form.termId === newTerm && <Caption>{t.inNewTerm(t.term(required.length + 1))}</Caption>}
      {term && <Caption>{t.inTerm(term)}</Caption>}
      {(joinsEveryTerm || sharesWeight) && (
        <Text size="xs" c="dimmed">
          {joinsEveryTerm ? t.inEveryTerm : t.sharedWeight}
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
