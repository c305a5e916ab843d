// For the browser's rows of make bench, which provides the cluster and judges the figures.
import { writeFileSync } from 'node:fs'
import { type Browser, expect, type Page } from '@playwright/test'
import { signedIn } from './test'

const { BERTH_URL: url = '', BERTH_TOKEN: token = '', BERTH_FIGURES: file = '' } = process.env

/** The options of a test that uses the bench's Berth. */
export const onBench = { baseURL: url, storageState: signedIn(url, token) }

export const report = (figures: Record<string, number[]>) => writeFileSync(file, JSON.stringify(figures))

/** Runs in the page. Once the text at a selector changes and is drawn, it measures from the last key, or else from navigation. */
export function measureNextChange(selector: string) {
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

export async function nanoseconds(page: Page) {
  const measure = await page.waitForFunction(() => performance.getEntriesByName('shown')[0]?.duration, undefined, {
    polling: 500,
  })
  return Math.round(((await measure.jsonValue()) ?? 0) * 1e6)
}

/** Loads a page several times, each until so many elements match a selector. */
export async function timeLoads(browser: Browser, path: string, selector: string, count: number, loads = 7) {
  const samples = []
  while (samples.length <= loads) {
    const page = await browser.newPage() // with a context, and so a cache, of its own
    await page.addInitScript(measureNextChange, selector)
    await page.goto(path)
    samples.push(await nanoseconds(page))
    await expect(page.locator(selector)).toHaveCount(count)
    await page.close()
  }
  return samples.slice(1) // Berth fills its own caches on first use
}
