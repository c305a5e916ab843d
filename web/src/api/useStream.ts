import { useDocumentVisibility } from '@mantine/hooks'
import { useEffect, useEffectEvent } from 'react'
import { eventsOf } from './client'
import { backoff, longestBackoff } from './recovery'
import { isOutage, Refusal } from './refusal'

interface Stream {
  open: (signal: AbortSignal) => Parameters<typeof eventsOf>[0]
  /** resumed says that an earlier connection broke, so events may have been missed. */
  onEvent: (event: string | undefined, data: unknown, resumed: boolean) => void
  /** The reads that this makes show why the stream broke, and stand in for it. */
  onBreak: () => void
}

/** Rights can be granted, but to find that someone may list nothing, Berth asks about every namespace. */
const reopenRefusedAfter = 300_000

/** Follows server-sent events while there is a key. A hidden tab lets go of its stream: browsers allow a host six connections. */
export function useStream(key: string | false, stream: Stream) {
  const visible = useDocumentVisibility() === 'visible'
  const start = useEffectEvent((signal: AbortSignal) => void follow(stream, signal))
  useEffect(() => {
    if (!key || !visible) return
    const stop = new AbortController()
    start(stop.signal)
    return () => stop.abort()
  }, [key, visible])
}

async function follow(stream: Stream, signal: AbortSignal) {
  for (let failures = 0; !signal.aborted;) {
    if (failures > 0) stream.onBreak()
    const opened = Date.now()
    const refused = await listen(stream, signal, failures > 0).catch(
      (error: unknown) => error instanceof Refusal && !isOutage(error),
    )
    failures = Date.now() - opened > longestBackoff ? 1 : failures + 1
    await new Promise((resume) => setTimeout(resume, refused ? reopenRefusedAfter : backoff(failures)))
  }
}

/** An error event only ends the stream. Opening it again tells a refusal from an outage. */
async function listen({ open, onEvent }: Stream, signal: AbortSignal, resumed: boolean) {
  for await (const { event, data } of eventsOf(open(signal))) onEvent(event, data, resumed)
}
