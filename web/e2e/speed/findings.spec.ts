import { test } from '@playwright/test'
import { onBench, report, timeLoads } from '../support/timing'

test.use(onBench)

test('times the findings', async ({ browser }) => {
  const groups = await timeLoads(browser, '/findings?cluster=sandbox', 'h2 [aria-expanded=true]', 1)
  const rows = await timeLoads(browser, '/findings?cluster=sandbox', 'tbody tr:first-child', 1)
  report({ groups, rows })
})
