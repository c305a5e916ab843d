import { TextInput } from '@mantine/core'
import { t } from './text'

const longestReason = 500

// The server counts characters, where maxLength would count UTF-16 units and cut a pasted text in silence.
export const isTooLong = (reason: string) => Array.from(reason.trim()).length > longestReason

/** Asks why a write or a job is made. */
export function ReasonInput({ value, onChange, flex }: { value: string; onChange: (reason: string) => void; flex?: string }) {
  return (
    <TextInput
      flex={flex}
      label={t.why}
      description={t.whyHint}
      value={value}
      error={isTooLong(value) && t.whyTooLong(longestReason)}
      onChange={(event) => onChange(event.target.value)}
    />
  )
}
