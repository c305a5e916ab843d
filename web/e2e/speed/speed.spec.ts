// The browser's part of make bench, which provides the cluster and judges the figures.
import { writeFileSync } from 'node:fs'
import { type Browser, expect, type Page, test } from '@playwright/test'
import { field, openForm, type } from '../support/editor'
import { signedIn } from '../support/test'

const { BERTH_URL: url = '', BERTH_TOKEN: token = '', BERTH_WORKLOAD: workload = '', BERTH_FIGURES: figures = '' } = process.env

test.use({ baseURL: url, storageState: signedIn(url, token) })

/** Runs in the page. Once the text at a selector changes and is drawn, it measures from the last key, or else from navigation. */
function measureNextChange(selector: string) {
  const text = () => document.querySelector(selector)?.textContent
  const before = text()
  let start = 0
  performance.clearMeasures()
  addEventListener('keydown', (event) => (start = event.timeStamp), { once: true, capture: true })
  const observer = new MutationObserver(() => {
    if (text() === before) return
    observer.disconnect()
    requestAnimationFrame(() => setTimeout(() => performance.measure('shown', { start })))
  })
  observer.observe(document, { subtree: true, childList: true, characterData: true })
}

async function nanoseconds(page: Page) {
  const measure = await page.waitForFunction(() => performance.getEntriesByName('shown')[0]?.duration, undefined, {
    polling: 500,
  })
  return Math.round(((await measure.jsonValue()) ?? 0) * 1e6)
}

const legend = '[role=status]:has(svg path[data-tone])'
const editor = `/object/apps/v1/Deployment/${workload}/rules?cluster=sandbox`

/** Loads a page several times, each until so many elements match a selector. */
async function timeLoads(browser: Browser, path: string, selector: string, count: number) {
  const samples = []
  while (samples.length < 8) {
    const page = await browser.newPage() // with a context, and so a cache, of its own
    await page.addInitScript(measureNextChange, selector)
    await page.goto(path)
    samples.push(await nanoseconds(page))
    await expect(page.locator(selector)).toHaveCount(count)
    await page.close()
  }
  return samples.slice(1) // Berth fills its own caches on first use
}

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
  writeFileSync(figures, JSON.stringify({ table, nodes, editor: opened, map: await timeMap(page) }))
})
