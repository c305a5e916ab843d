// What becomes of a read that fails. No page has a rule of its own for that.
import {
  focusManager,
  onlineManager,
  type Query,
  QueryClient,
  type QueryClientConfig,
  type QueryFilters,
} from '@tanstack/react-query'
import { isOutage, type Refusal } from './refusal'

export const longestBackoff = 15_000

/** How long to wait after so many failures in a row. */
export const backoff = (failures: number) => Math.min(longestBackoff, 500 * 2 ** failures)

/** Whether a read has failed since it last worked. Unlike isError, that holds while it is tried again. */
export const isFailing = (read: { errorUpdatedAt: number; dataUpdatedAt: number }) => read.errorUpdatedAt > read.dataUpdatedAt

interface Outage {
  refusal: Refusal
  since: number
  failures: number
  nextTry: ReturnType<typeof setTimeout>
}

/**
 * A read that meets an outage keeps its data, and is tried again ever more seldom until it is answered. A refusal is an
 * answer: it takes the place of the data, so that nothing stays on show that has gone or may no longer be read.
 *
 * The library's own retries would keep whoever awaits the read waiting, such as a write's dialog.
 */
export class RecoveringClient extends QueryClient {
  private readonly outages = new Map<Query, Outage>()

  constructor(config?: QueryClientConfig) {
    super(config)
    this.getQueryCache().subscribe((event) => {
      const query = event.query as Query
      if (event.type === 'removed') this.forget(query)
      if (event.type !== 'updated') return
      if (event.action.type === 'error') this.fail(query, event.action.error as Refusal)
      // What has come back for one read has most likely come back for all.
      if (event.action.type === 'success' && this.forget(query)) this.retryNow()
    })
    for (const manager of [focusManager, onlineManager]) manager.subscribe((back) => back && this.retryNow())
  }

  /** The earliest outage among the reads that the page is using. */
  outage = () => [...this.outages].find(([query]) => query.isActive())?.[1]

  /** Reads again what may have changed. A slow read is left to finish, and one in an outage waits for its next try. */
  reread({ queryKey, predicate }: QueryFilters) {
    const isDue = (query: Query) => !this.outages.has(query) && (predicate?.(query) ?? true)
    return this.invalidateQueries({ queryKey, predicate: isDue }, { cancelRefetch: false })
  }

  retryNow() {
    for (const query of this.outages.keys()) this.retry(query)
  }

  /** A read that is passed over here is made when its tab, or its page, is next shown. */
  private retry({ queryKey }: Query) {
    if (focusManager.isFocused()) void this.refetchQueries({ queryKey, exact: true, type: 'active' }, { cancelRefetch: false })
  }

  private fail(query: Query, refusal: Refusal) {
    if (!isOutage(refusal)) {
      this.forget(query)
      query.setState({ data: undefined })
      return
    }
    const last = this.outages.get(query)
    clearTimeout(last?.nextTry)
    const failures = (last?.failures ?? 0) + 1
    const nextTry = setTimeout(() => this.retry(query), backoff(failures))
    this.outages.set(query, { refusal, since: last?.since ?? Date.now(), failures, nextTry })
  }

  private forget(query: Query) {
    clearTimeout(this.outages.get(query)?.nextTry)
    return this.outages.delete(query)
  }
}
