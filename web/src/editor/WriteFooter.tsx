import { Button, Checkbox, Group } from '@mantine/core'
import type { Preview } from '../api/object'
import type { Schemas } from '../api/types'
import { Notice, RefusalNotice } from '../common/Notice'
import { PolicyImpact } from '../karmada/PolicyPanel'
import { Impact } from '../nodes/Impact'
import { isTooLong, ReasonInput } from './ReasonInput'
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

/** The end of a dialog that writes: its refusal, its reason, the tick that a destructive write needs, and the buttons. */
export function WriteFooter({ write, label, cancelLabel, disabled, hideRefusal, onCancel }: Props) {
  // A refusal for want of confirmation names what the write would delete.
  const harm = write.error?.data as Schemas['PolicyImpact'] | Pick<Preview, 'evicted' | 'evictedCount'> | undefined
  return (
    <>
      {write.lost ? (
        <Notice tone="danger" title={t.lost[write.lost]}>
          {write.error?.reason !== 'Unreachable' && <div>{write.error?.message}</div>}
          {t.lostHint[write.lost]}
        </Notice>
      ) : (
        !hideRefusal && <RefusalNotice refusal={write.error} />
      )}
      {harm && ('deleted' in harm ? <PolicyImpact impact={harm} /> : <Impact impact={harm} />)}
      <ReasonInput value={write.why} onChange={write.setWhy} />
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
          disabled={disabled || write.waits || isTooLong(write.why)}
          loading={write.isPending}
          onClick={(event) => event.detail < 2 && write.start()} // the first click of two may have been answered already
        >
          {label}
        </Button>
      </Group>
    </>
  )
}
