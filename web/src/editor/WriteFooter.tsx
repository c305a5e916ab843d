import { Button, Group } from '@mantine/core'
import type { ReactNode } from 'react'
import common from '../common/common.module.css'
import { Notice, RefusalNotice } from '../common/Notice'
import { ConfirmationImpact, ConsentBox, ConsentNotice } from './Consent'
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
  /** Other options of the write. */
  children?: ReactNode
}

/** The end of a dialog that writes: its refusal, its reason, the tick that a destructive write needs, and the buttons. */
export function WriteFooter({ write, label, cancelLabel, disabled, hideRefusal, onCancel, children }: Props) {
  const { consent, foreseen } = write
  const { refused } = consent
  return (
    <>
      {write.lost ? (
        <Notice tone="danger" title={t.lost[write.lost]}>
          {write.error?.reason !== 'Unreachable' && <div>{write.error?.message}</div>}
          {t.lostHint[write.lost]}
        </Notice>
      ) : (
        !hideRefusal && write.error?.reason !== 'NeedsConfirmation' && <RefusalNotice refusal={write.error} />
      )}
      {(refused ?? foreseen) && (
        <ConsentNotice grown={refused?.grown}>{refused ? 'msg' in refused && refused.msg : foreseen?.msg}</ConsentNotice>
      )}
      {refused && <ConfirmationImpact confirmation={refused} />}
      <ReasonInput value={write.reason} onChange={write.setReason} />
      {children}
      <ConsentBox consent={consent} />
      <Group justify="flex-end" gap="xs">
        <Button variant="default" onClick={onCancel}>
          {cancelLabel}
        </Button>
        <Button
          color={consent.asks ? 'red' : undefined}
          className={common.wrappingButton}
          disabled={disabled || consent.waits || isTooLong(write.reason)}
          loading={write.isPending}
          onClick={write.start}
        >
          {label}
        </Button>
      </Group>
    </>
  )
}
