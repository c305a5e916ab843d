import type { Schemas, Warning } from '../api/types'
import { Notice } from '../common/Notice'
import { FixButton } from './FixButton'

/** Warnings, each with the edits that would answer it. */
export function Warnings({ warnings, remedies = [] }: { warnings: Warning[]; remedies?: Schemas['Remedy'][] }) {
  return warnings.map((warning) => (
    <Notice key={warning.msg} tone="warn">
      {warning.msg}
      {warnings.findLast(({ code }) => code === warning.code) === warning &&
        remedies
          .filter(({ code }) => code === warning.code)
          .map(({ msg, fix }) => <FixButton key={msg} fix={fix} advice={msg} />)}
    </Notice>
  ))
}
