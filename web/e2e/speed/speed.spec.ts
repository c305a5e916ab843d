import { expect, type Page, test } from '@playwright/test'
import { field, openForm, type } from '../support/editor'
import { measureNextChange, nanoseconds, onBench, report, timeLoads } from '../support/timing'

const { BERTH_WORKLOAD: workload = '' } = process.env

test.use(onBench)

const legend = '[role=status]:has(svg path[data-tone])'
const editor = `/object/apps/v1/Deployment/${workload}/rules?cluster=sandbox`

/** Each key makes a selector that has not been asked about: one rack, then none. */
async function timeMap(page: Page) {
  await page.goto(editor)
  const form = await openForm(page, 'Node selector')
  await type(form, 'Node label', 'rack')
  const samples = []
  for (const rack of '123456789') {
    await field(form, 'Value').fill(`rack-${rack}x`)
    await expect(page.locator(legend)).toContainText('Fits 0')
    for (const key of ['Backspace', 'y']) {
      await page.evaluate(measureNextChange, legend)
      await page.keyboard.press(key)
      samples.push(await nanoseconds(page))
    }
  }
  return samples
}

test('times the table and the map', async ({ browser, page }) => {
  const table = await timeLoads(browser, '/workloads?cluster=sandbox', 'tbody tr', 50)
  const nodes = await timeLoads(browser, '/nodes?cluster=sandbox', 'tbody tr', 50)
  const opened = await timeLoads(browser, editor, legend, 1)
  report({ table, nodes, editor: opened, map: await timeMap(page) })
})
