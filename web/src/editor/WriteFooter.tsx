import { Button, Checkbox, Group } from '@mantine/core'
import { RefusalNotice } from '../common/Notice'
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

/** The end of a dialog that writes: its refusal, the tick that a destructive write needs, and the buttons. */
export function WriteFooter({ write, label, cancelLabel, disabled, hideRefusal, onCancel }: Props) {
  return (
    <>
      {!hideRefusal && <RefusalNotice refusal={write.error} />}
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
          disabled={disabled || write.waits}
          loading={write.isPending}
          onClick={() => write.mutate()}
        >
          {label}
        </Button>
      </Group>
    </>
  )
}
