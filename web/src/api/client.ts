import { EventSourceParserStream } from 'eventsource-parser/stream'
import createClient from 'openapi-fetch'
import { language } from '../i18n'
import { token } from '../session/token'
import { basePath } from './base'
import { Refusal } from './refusal'
import type { paths } from './schema'

// With -x-ui, the server's messages speak of what is on the page, and not of parameters.
export const api = createClient<paths>({ baseUrl: basePath, headers: { 'Accept-Language': `${language}-x-ui` } })

/** A sign-in is judged by its own credentials. It goes without the session's token, so that its refusal cannot end the session. */
const signsIn = (path: string, request: Request) =>
  request.headers.has('Authorization') || (path.startsWith('/auth/') && request.method === 'POST')

api.use({
  onRequest({ request, schemaPath }) {
    const bearer = token.get()
    if (bearer && !signsIn(schemaPath, request)) request.headers.set('Authorization', `Bearer ${bearer}`)
  },
  onResponse({ request, response }) {
    const usedPresentToken = request.headers.get('Authorization') === `Bearer ${token.get() ?? ''}`
    if (response.status === 401 && usedPresentToken) token.expire()
  },
})

type Answer<T> = Promise<{ data?: T; error?: unknown; response: Response }>

export async function bodyOf<T>(answer: Answer<T>) {
  const { data, error, response } = await answer.catch(() => {
    throw new Refusal() // there was no reply, or only part of one
  })
  if (!data) throw Refusal.from(error, response.status)
  return data
}

/** The data of a reply. Anything else is thrown as a Refusal. */
export const dataOf = async <T>(answer: Answer<{ data: T }>) => (await bodyOf(answer)).data

/** Asks for server-sent events. They travel over fetch, since EventSource cannot send a token. */
export const asStream = { parseAs: 'stream', headers: { Accept: 'text/event-stream' } } as const

export async function* eventsOf(answer: Answer<ReadableStream<BufferSource> | null>) {
  const body = await bodyOf(answer)
  const reader = body.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream()).getReader()
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    yield { event: next.value.event, data: JSON.parse(next.value.data) as unknown }
  }
}
