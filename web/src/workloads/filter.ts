export const noFilter = { q: '', ns: '', kind: '', pending: '', selector: '', references: '', runningOn: '' }

/** A choice of workloads, as the URL holds it. */
export type Filter = typeof noFilter

export const filterKeys = Object.keys(noFilter) as (keyof Filter)[]

/** The filter as the API takes it. */
export function queryOf({ pending, ...texts }: Filter) {
  const given: Partial<typeof texts> = Object.fromEntries(Object.entries(texts).filter(([, text]) => text))
  return { ...given, pending: pending ? true : undefined }
}
