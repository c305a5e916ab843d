import AxeBuilder from '@axe-core/playwright'
import { test as base, expect, type Page } from '@playwright/test'
import { Cluster, type Demo, withDemo } from './world'

export { expect }

interface Fixtures {
  staging: Cluster
  production: Cluster
  /** Chromium logs every refused request as an error. A test that provokes some adds their statuses, or network errors, here. */
  refusals: (number | `ERR_${string}`)[]
}

export const test = base.extend<Fixtures, { demo: Demo; demoFlags: string[] }>({
  demoFlags: [[], { scope: 'worker', option: true }],
  demo: [({ demoFlags }, use) => withDemo(demoFlags, use), { scope: 'worker', timeout: 480_000 }],
  baseURL: ({ demo }, use) => use(demo.url),
  storageState: ({ demo }, use) => use(signedIn(demo.url, demo.token)),
  staging: ({ demo }, use) => use(new Cluster(demo, 'staging')),
  production: ({ demo }, use) => use(new Cluster(demo, 'production')),
  // Every test ends with no console errors, and no axe findings on its last page.
  refusals: [
    async ({ page }, use) => {
      const [errors, statuses]: [string[], Fixtures['refusals']] = [[], []]
      page.on('console', (message) => message.type() === 'error' && errors.push(`${message.text()} ${message.location().url}`))
      page.on('pageerror', (error) => errors.push(error.message))
      await use(statuses)
      await expectAccessible(page)
      expect(
        errors.filter(
          (error) =>
            !statuses.some((status) =>
              error.includes(typeof status === 'number' ? `responded with a status of ${status}` : status),
            ),
        ),
      ).toEqual([])
    },
    { auto: true },
  ],
})

export const signedIn = (origin: string, token: string) => ({
  cookies: [],
  origins: [{ origin, localStorage: [{ name: 'berth.token', value: token }] }],
})

export async function expectAccessible(page: Page) {
  // Colours are judged once nothing is fading in.
  await page.waitForFunction(() =>
    document.getAnimations().every((a) => a.playState !== 'running' || a.effect?.getTiming().iterations === Infinity),
  )
  const { violations } = await new AxeBuilder({ page }).setLegacyMode().analyze()
  expect(violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary ?? ''}`))).toEqual(
    [],
  )
}
