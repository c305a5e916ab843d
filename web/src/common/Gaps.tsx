import { Lock } from 'lucide-react'
import type { Schemas } from '../api/types'
import { Notice } from './Notice'
import { t } from './text'

/** Only the lists of several clusters say which one it is about. */
type Remark = { cluster?: string; msg: string }

interface Props {
  list: { gaps: (Partial<Schemas['Gap']> & Remark)[]; warnings: Remark[] }
  /** What to say of lacking rights, in place of the kinds and namespaces. */
  noAccess?: string
}

const distinct = (texts: string[]) => [...new Set(texts)]

const clustersOf = (remarks: Remark[]) => distinct(remarks.flatMap(({ cluster }) => cluster ?? [])).join(', ')

/** Says what a list leaves out, so that "no access" or "no answer" is never taken for "none". */
export function Gaps({ list: { gaps, warnings }, noAccess }: Props) {
  const refused = gaps.filter((gap) => gap.reason === 'Forbidden')
  const hidden = distinct(refused.filter((gap) => !gap.partial).flatMap((gap) => gap.kind ?? []))
  const failures = [...gaps.filter((gap) => gap.reason !== 'Forbidden'), ...warnings]
  const words = [refused.some((gap) => gap.partial) && t.someNamespaces, hidden.length > 0 && t.noAccessTo(hidden)]
  return (
    <>
      {refused.length > 0 && (
        <Notice tone="neutral" icon={Lock} title={clustersOf(refused)}>
          {noAccess ?? words.filter(Boolean).join(' ')}
        </Notice>
      )}
      {distinct(failures.map(({ msg }) => msg)).map((msg) => (
        <Notice key={msg} tone="warn" title={clustersOf(failures.filter((failure) => failure.msg === msg))}>
          {msg}
        </Notice>
      ))}
    </>
  )
}
