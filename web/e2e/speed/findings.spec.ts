import { test } from '@playwright/test'
import { onBench, report, timeLoads } from '../support/timing'

test.use(onBench)

test('times the findings', async ({ browser }) => {
  const groups = await timeLoads(browser, '/findings?cluster=sandbox', 'section:first-of-type h2 [aria-expanded]', 1)
  const rows = await timeLoads(browser, '/findings?cluster=sandbox', 'section:first-of-type tbody tr:first-child', 1)
  report({ groups, rows })
})
