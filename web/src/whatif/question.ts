// The question as the page's address holds it, so that it can be shared.
import type { Schemas } from '../api/types'
import { useUrlState } from '../common/useUrlState'

export type Question = Schemas['WhatIfQuestion']

export type Addition = Schemas['NodeAddition']

/** The question as it is being put together: an addition may name no node yet. */
export type Asked = Required<Question>

const keys = ['action', 'selector', 'nodes', 'add', 'each'] as const

type Query = Record<(typeof keys)[number], string>

const items = (list: string) => list.split(',').flatMap((item) => item.trim() || [])

export function fromQuery({ action, selector, nodes, add, each }: Query): Asked {
  const names = [...new Set(items(nodes))]
  return {
    // The server refuses what is no action, or no count.
    action: (action.trim().toLowerCase() || 'lose') as Asked['action'],
    selector,
    nodes: names,
    add: items(add).map((item) => {
      const [like = '', count = '1'] = item.split(':')
      return { like, count: Number(count) || 0 }
    }),
    // A selector can name one of the groups, and a list of nodes cannot.
    each: names.length > 0 ? '' : each,
  }
}

export const toQuery = ({ action, selector, nodes, add, each }: Asked): Query => ({
  action,
  selector,
  nodes: nodes.join(','),
  add: add.map(({ like, count }) => `${like}:${count}`).join(','),
  each,
})

export const picksNodes = ({ selector, nodes }: Asked) => !!selector.trim() || nodes.length > 0

export function useAsked() {
  const [query, change] = useUrlState([...keys, 'page', 'q'])
  const asked = fromQuery(query)
  // Another question starts on the first page of its answer.
  const ask = (changes: Partial<Asked>) => change({ ...toQuery({ ...asked, ...changes }), page: '', q: '' })
  return [asked, ask] as const
}

export type Ask = ReturnType<typeof useAsked>[1]
