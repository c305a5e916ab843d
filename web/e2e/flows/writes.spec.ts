import type { Page, Route } from '@playwright/test'
import { addToDraft, apply, button, deploy, field, openForm, region, review } from '../support/editor'
import { expect, expectAccessible, test } from '../support/test'
import type { Cluster } from '../support/world'

const isWrite = (url: URL) => /\/(edit|undo)_scheduling\//.test(url.pathname) && !url.searchParams.has('dryRun')

const gatewayTimeout = (route: Route) => route.fulfill({ status: 504, body: 'upstream timed out' })

/** Lets the next write through to Berth, and ends its reply in this way. */
const loseReply = (page: Page, end: (route: Route) => Promise<void>) =>
  page.route(isWrite, (route) => route.fetch().then(() => end(route)), { times: 1 })

async function draftSpread(page: Page, cluster: Cluster) {
  const app = deploy(cluster, {})
  await page.goto(app.url())
  await addToDraft(await openForm(page, 'Topology spread'))
  const history = () => {
    const annotations = app.read('metadata.annotations') as Partial<Record<string, string>>
    return (JSON.parse(annotations['scheduling.berth/history'] ?? '{}') as { entries?: { reason?: string }[] }).entries ?? []
  }
  return { ...app, history, changed: page.getByRole('status').filter({ hasText: `${app.name} in staging` }) }
}

async function openUndo(page: Page) {
  await page.getByRole('link', { name: 'History' }).click()
  await button(page, 'Undo…').click()
  await expect(button(page, 'Undo in staging')).toBeEnabled()
}

for (const [how, end] of [
  ['cut', (route: Route) => route.abort('connectionreset')],
  ['replaced by a proxy’s error', gatewayTimeout],
] as const) {
  test(`says that Apply and Undo were written when their replies are ${how}`, async ({ page, staging, refusals }) => {
    refusals.push(504, 'ERR_CONNECTION_RESET')
    const app = await draftSpread(page, staging)
    await loseReply(page, end)
    await apply(page)
    await expect(app.changed).toHaveText([/^Changed/])
    expect(app.pod('topologySpreadConstraints')).toHaveLength(1)

    await openUndo(page)
    await loseReply(page, end)
    await button(page, 'Undo in staging').click()
    await expect(page.getByRole('dialog')).toBeHidden()
    await expect(region(page, 'History')).toContainText('Undone')
    await expect(page.getByRole('alert')).toHaveCount(0)
    expect(app.history()).toHaveLength(2)
  })
}

test('says that a write which never arrived was not written, and takes it again', async ({ page, staging, refusals }) => {
  refusals.push(504)
  const app = await draftSpread(page, staging)
  await page.route(isWrite, gatewayTimeout, { times: 1 })
  const dialog = await review(page)
  await button(dialog, 'Apply to staging').click()
  await expect(dialog.getByRole('alert')).toContainText('This was not written')
  expect(app.pod('topologySpreadConstraints')).toBeUndefined()
  await apply(page, dialog)
  expect(app.history()).toHaveLength(1)
})

test('says that it does not know while Berth is out of reach, and then finds out', async ({ page, staging, refusals }) => {
  refusals.push(504)
  const app = await draftSpread(page, staging)
  const dialog = await review(page)
  await page.route('**/k8s/**', gatewayTimeout)
  await loseReply(page, gatewayTimeout)
  await button(dialog, 'Apply to staging').click()
  await expect(dialog.getByRole('alert')).toHaveText([/not known yet whether this was written/])
  await expectAccessible(page)
  await page.unroute('**/k8s/**')
  await expect(region(page, 'Draft')).toBeHidden()
  await expect(app.changed.first()).toBeVisible()
  expect(app.history()).toHaveLength(1)
})

test('takes back “not written” if the write arrives late', async ({ page, staging, refusals }) => {
  refusals.push(504)
  const app = await draftSpread(page, staging)
  await apply(page)
  await openUndo(page)
  await page.route(isWrite, gatewayTimeout)
  const sent = page.waitForRequest((request) => isWrite(new URL(request.url())))
  await button(page, 'Undo in staging').click()
  await expect(page.getByRole('alert')).toContainText('This was not written')
  await page.request.fetch(await sent)
  await expect(page.getByRole('dialog')).toBeHidden()
  expect(app.pod('topologySpreadConstraints')).toBeUndefined()
})

test('sends one write for a double click', async ({ page, staging }) => {
  const app = await draftSpread(page, staging)
  let writes = 0
  page.on('request', (request) => (writes += Number(isWrite(new URL(request.url())))))
  await button(await review(page), 'Apply to staging').dblclick()
  await expect(region(page, 'Draft')).toBeHidden()
  await openUndo(page)
  // Two presses with no chance to draw between them.
  await button(page, 'Undo in staging').evaluate((element: HTMLElement) => [1, 2].forEach(() => element.click()))
  await expect(region(page, 'History')).toContainText('Undone')
  expect([writes, app.history().length]).toEqual([2, 2])
})

test('keeps the reason for an edit and for its undo', async ({ page, staging }) => {
  const app = await draftSpread(page, staging)
  const dialog = await review(page)
  await field(dialog, 'Why').fill('🚢'.repeat(501))
  await expect(dialog).toContainText('Keep it to 500 characters.')
  await expect(button(dialog, 'Apply to staging')).toBeDisabled()
  await field(dialog, 'Why').fill('🚢'.repeat(500))
  await apply(page, dialog)
  await openUndo(page)
  await field(page, 'Why').fill(' 100% wrong & <b>late</b> #2 ')
  await button(page, 'Undo in staging').click()
  await expect(page.getByRole('dialog')).toBeHidden()
  expect(app.history().map(({ reason }) => reason)).toEqual(['🚢'.repeat(500), '100% wrong & <b>late</b> #2'])
})
