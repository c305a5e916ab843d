import { Button, Checkbox, Group, TextInput } from '@mantine/core'
import type { Preview } from '../api/object'
import type { Schemas } from '../api/types'
import { Notice, RefusalNotice } from '../common/Notice'
import { PolicyImpact } from '../karmada/PolicyPanel'
import { Impact } from '../nodes/Impact'
import { t } from './text'
import type { useWrite } from './useWrite'

interface Props {
  write: ReturnType<typeof useWrite>
  label: string
  cancelLabel: string
  disabled: boolean
  hideRefusal?: boolean
  onCancel: () => void
}

const longestReason = 500

/** The end of a dialog that writes: its refusal, its reason, the tick that a destructive write needs, and the buttons. */
export function WriteFooter({ write, label, cancelLabel, disabled, hideRefusal, onCancel }: Props) {
  // A refusal for want of confirmation names what the write would delete.
  const harm = write.error?.data as Schemas['PolicyImpact'] | Pick<Preview, 'evicted' | 'evictedCount'> | undefined
  // The server counts characters, where maxLength would count UTF-16 units and cut a pasted text in silence.
  const tooLong = Array.from(write.why.trim()).length > longestReason
  return (
    <>
      {write.lost ? (
        <Notice tone="danger" title={t.lost[write.lost]}>
          <div>{write.error?.message}</div>
          {t.lostHint[write.lost]}
        </Notice>
      ) : (
        !hideRefusal && <RefusalNotice refusal={write.error} />
      )}
      {harm && ('deleted' in harm ? <PolicyImpact impact={harm} /> : <Impact impact={harm} />)}
      <TextInput
        label={t.why}
        description={t.whyHint}
        value={write.why}
        error={tooLong && t.whyTooLong(longestReason)}
        onChange={(e) => write.setWhy(e.target.value)}
      />
      {write.asks && (
        <Checkbox
          color="red"
          label={t.confirm}
          checked={write.confirmed}
          onChange={(e) => write.setConfirmed(e.target.checked)}
        />
      )}
      <Group justify="flex-end" gap="xs">
        <Button variant="default" onClick={onCancel}>
          {cancelLabel}
        </Button>
        <Button
          color={write.asks ? 'red' : undefined}
          maw={420}
          disabled={disabled || write.waits || tooLong}
          loading={write.isPending}
          onClick={(event) => event.detail < 2 && write.start()} // the first click of two may have been answered already
        >
          {label}
        </Button>
      </Group>
    </>
  )
}
