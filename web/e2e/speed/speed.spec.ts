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

async function timeTable(browser: Browser) {
  const page = await browser.newPage() // with a context, and so a cache, of its own
  await page.addInitScript(measureNextChange, 'tbody tr')
  await page.goto('/workloads?cluster=sandbox')
  const took = await nanoseconds(page)
  await expect(page.locator('tbody tr')).toHaveCount(50)
  await page.close()
  return took
}

/** Each key makes a selector that has not been asked about: one rack, then none. */
async function timeMap(page: Page) {
  const legend = '[role=status]:has(svg path[data-tone])'
  await page.goto(`/object/apps/v1/Deployment/${workload}/rules?cluster=sandbox`)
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
  await timeTable(browser) // Berth fills its cache of workloads on first use
  const table = []
  while (table.length < 7) table.push(await timeTable(browser))
  writeFileSync(figures, JSON.stringify({ table, map: await timeMap(page) }))
})
