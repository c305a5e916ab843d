import { test } from '@playwright/test'
import { onBench, report, timeLoads } from '../support/timing'

test.use(onBench)

test('times What if', async ({ browser }) => {
  const time = (query: string, shown = '[aria-label=Summary]') =>
    timeLoads(browser, `/whatif?cluster=sandbox&${query}`, shown, 1, 3)
  const drain = 'action=drain&nodes=ip-10-0-0-17.internal'
  report({
    map: await time(drain, '[role=status]:has(svg path[data-tone])'),
    node: await time(drain),
    zone: await time('selector=topology.kubernetes.io/zone=zone-1'),
    zones: await time('each=topology.kubernetes.io/zone'),
    nodes: await time('action=drain&each=kubernetes.io/hostname'),
  })
})
