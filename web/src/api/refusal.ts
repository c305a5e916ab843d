import { t } from '../common/text'
import type { Schemas } from './types'

type Failure = Schemas['Failure']

/** An answer other than success. Unreachable means that Berth itself did not answer. */
export class Refusal extends Error {
  readonly reason: Failure['reason'] | 'Unreachable'
  readonly fields: Failure['fields']
  readonly data: unknown

  constructor(
    failure?: Failure,
    /** The HTTP status, if there was a reply. */
    readonly status?: number,
  ) {
    super(failure?.msg ?? t.unreachableHint)
    this.reason = failure?.reason ?? 'Unreachable'
    this.fields = failure?.fields ?? []
    this.data = failure?.data
  }

  /** Reads an error body, which a proxy in front of Berth may have written. */
  static from(body: unknown, status: number) {
    return new Refusal(typeof body === 'object' && body && 'reason' in body ? (body as Failure) : undefined, status)
  }

  /** The messages by field, of one of the request's edits if that is given. */
  byField(edit?: number): FieldErrors {
    const blamed = this.fields.filter((f) => edit === undefined || (f.edit ?? edit) === edit)
    return Object.fromEntries(blamed.map((f) => [f.field, f.msg]))
  }
}

/** Whether a request failed through no fault of its own, so that the same one may work later. */
export function isOutage(refusal: Refusal | null | undefined) {
  if (!refusal) return false
  const { status = 0 } = refusal
  return status < 400 || status >= 500 || status === 408 || status === 429
}

/** What was said against the request itself. An outage says nothing about it. */
export const unlessOutage = (refusal: Refusal | null) => (isOutage(refusal) ? null : refusal)

export type FieldErrors = Partial<Record<string, string>>
