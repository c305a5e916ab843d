import { readFileSync } from 'node:fs'
import type { Page } from '@playwright/test'
import { freeAddress, test } from '../support/berth'
import { rowOf } from '../support/bulk'
import { addToDraft, apply, button, field, openForm, region, uniqueName } from '../support/editor'
import { deployMistyped, groupOf } from '../support/findings'
import { expect, expectAccessible, signedIn } from '../support/test'

const inStaging = (name: string) => `/findings?cluster=staging&q=${name}`

const draftFix = (page: Page, name: string) => button(rowOf(page, name), 'Draft the fix').first().click()

test('a finding that is fixed in the editor disappears', async ({ page, staging }) => {
  const app = deployMistyped(staging)
  await page.goto(inStaging(app.name))
  await expect(groupOf(page, 'UnknownLabel')).toContainText('disc')
  await button(page, 'Draft the fix').first().press('Enter')
  await expect(page.getByRole('note').filter({ hasText: 'The fix is in the draft' })).toBeVisible()
  await apply(page)
  expect(app.preferences()).not.toContain('disc')
  await page.goBack()
  await expect(page.getByText('No findings match these filters')).toBeVisible()
})

test('a fix asks before it touches a draft', async ({ page, staging }) => {
  const app = deployMistyped(staging)
  const [spread, affinity] = [region(page, 'Topology spread'), region(page, 'Node affinity')]
  const drafted = /New|Changed|Removed/
  const bringFix = async () => {
    await page.goto(inStaging(app.name))
    await draftFix(page, app.name)
    return page.getByRole('note').filter({ hasText: 'You already have a draft here' })
  }
  await page.goto(app.url())
  await addToDraft(await openForm(page, 'Topology spread'))

  await button(await bringFix(), 'Keep my draft as it is').click()
  await expect(spread).toContainText(drafted)
  await expect(affinity).not.toContainText(drafted)

  const question = await bringFix()
  await expect(question).toBeVisible()
  await expectAccessible(page)
  await button(question, 'Add to draft').click()
  await expect(page.getByText('The fix is in the draft')).toBeVisible()
  await page.reload()
  await expect(spread).toContainText(drafted)
  await expect(affinity).toContainText(drafted)
  await expect(question).toBeHidden()

  await button(await bringFix(), 'Replace my draft with the fix').click()
  await expect(spread).not.toContainText(drafted)
  await apply(page)
  expect(app.pod('topologySpreadConstraints')).toBeUndefined()
  expect(app.preferences()).not.toContain('disc')
})

test('one batch gives each workload its own fix, and is undone as one', async ({ page, staging }) => {
  const stem = uniqueName('typos')
  const apps = [deployMistyped(staging, `${stem}-0`), deployMistyped(staging, `${stem}-1`, 'pol', 'general')]
  const leftOut = deployMistyped(staging, `${stem}-2`)
  const preferences = () => apps.map((app) => app.preferences())
  const before = preferences()
  await page.goto(inStaging(stem))
  await page.getByRole('link', { name: 'Fix all 3…' }).click()
  await expect(rowOf(page, `${stem}-1`)).toContainText('pool')
  await expect(rowOf(page, leftOut.name)).toContainText('Restarts pods')
  await page.getByLabel(`Include ${leftOut.name}`).uncheck()
  await expectAccessible(page)
  await button(page, 'Apply to 2 workloads').click()
  await expect(region(page, 'Finished')).toContainText('Changed 2')
  await expect(rowOf(page, `${stem}-1`)).toContainText('pool')
  expect(preferences()).toEqual([expect.stringContaining('"disk"'), expect.stringContaining('"pool"')])

  const batch = page.url()
  await page.goto(inStaging(stem))
  await expect(groupOf(page, 'UnknownLabel').getByRole('link')).toHaveText([leftOut.name])
  await page.goto(batch)
  await button(page, 'Undo').click()
  await button(page.getByRole('dialog'), 'Undo the batch').click()
  await expect(region(page, 'Undone')).toBeVisible()
  expect(preferences()).toEqual(before)
})

test('the badge comes after the table, moves nothing, and leads to the findings of one workload', async ({ page, staging }) => {
  const app = deployMistyped(staging)
  const namesake = deployMistyped(staging, `${app.name}-more`)
  await expect.poll(() => [app, namesake].map((one) => one.read('status.readyReplicas'))).toEqual([1, 1])
  const asked = new Promise<() => Promise<void>>((hold) => {
    void page.route('**/findings?*', (route) => hold(() => route.continue()), { times: 1 })
  })
  await page.goto(`/workloads?cluster=staging&q=${app.name}`)
  const release = await asked
  await expect(page.getByRole('row')).toHaveCount(3)
  await page.evaluate(() => document.fonts.ready)
  const boxes = () =>
    page.getByRole('cell').evaluateAll((cells) => cells.map((cell) => JSON.stringify(cell.getBoundingClientRect())))
  const before = await boxes()
  await release()
  const badges = page.getByRole('link', { name: /^1 finding, at worst a/ })
  await expect(badges).toHaveText(['1', '1'])
  expect(await boxes()).toEqual(before)
  await expectAccessible(page)

  await badges.first().click()
  await expect(groupOf(page, 'UnknownLabel').getByRole('link')).toHaveText([app.name])
  await button(page, 'Show all').click()
  await field(page, 'Search by name').fill(app.name)
  await expect(groupOf(page, 'UnknownLabel').getByRole('table').getByRole('link')).toHaveText([app.name, namesake.name])
})

test('follows many changes with one read, and counts what is silenced', async ({ page, staging }) => {
  const app = deployMistyped(staging)
  await page.clock.install()
  await page.goto(inStaging(app.name))
  await expect(rowOf(page, app.name)).toBeVisible()
  await page.clock.pauseAt(Date.now() + 30_000)
  const reads: string[] = []
  page.on('request', (request) => request.url().includes('/findings?') && reads.push(request.url()))
  for (const replicas of [2, 3, 1]) app.patch({ spec: { replicas } })
  const command = (await region(page, 'To silence a finding').getByRole('group').innerText()).trim()
  staging.kubectl(command.replace('NAMESPACE', 'shop').replace('NAME', app.name).split(' ').slice(1))
  await page.clock.runFor(1_000)
  expect(reads).toEqual([])
  await page.clock.resume()
  await page.clock.fastForward(10_000)
  await expect(page.getByText('1 finding silenced')).toBeVisible({ timeout: 20_000 })
  expect(reads).toHaveLength(1)
})

test('covers all clusters, downloads them, and says which one does not answer', async ({ page, serve, staging, production }) => {
  const name = uniqueName('typo')
  for (const cluster of [staging, production]) deployMistyped(cluster, name)
  const kubeconfig = JSON.parse(staging.kubectl(['config', 'view', '--raw', '-o', 'json'])) as Record<string, object[]>
  kubeconfig.clusters?.push({ name: 'dead', cluster: { server: `https://${await freeAddress()}` } })
  kubeconfig.contexts?.push({ name: 'dead', context: { cluster: 'dead', user: 'staging' } })
  const { link, home } = await serve({}, kubeconfig)
  await page.goto(link)
  await expect(button(page, /^Cluster /)).toBeVisible()
  await page.goto(new URL(inStaging(name), home).href)
  await expect(rowOf(page, name)).toHaveCount(1)
  await page.getByText('All clusters').click()
  await page.reload()
  await expect(rowOf(page, name)).toHaveText([/production/, /staging/])
  await expect(page.getByRole('note')).toContainText('dead')

  const downloaded = page.waitForEvent('download')
  await button(page, 'Download CSV').click()
  const lines = readFileSync(await (await downloaded).path(), 'utf8').split('\n')
  expect(lines.filter((line) => line.includes(name))).toEqual([
    expect.stringContaining('production'),
    expect.stringContaining('staging'),
  ])

  await draftFix(page, name)
  await expect(button(page, /^Cluster /)).toHaveText('production')
  await page.goBack()
  await field(page, 'Search by name').fill('no-such-name')
  await expect(page.getByText('Not everything could be checked')).toBeVisible()
})

test.describe('with rights in one namespace', () => {
  test.use({ storageState: ({ demo }, use) => use(signedIn(demo.url, demo.limitedToken)) })

  test('sees nothing of other namespaces or of nodes, and is not told that all is well', async ({ page, refusals }) => {
    refusals.push(403)
    await page.goto('/findings?cluster=production')
    await expect(page.getByRole('note').filter({ hasText: /node/ })).toBeVisible()
    await expect(page.locator('[aria-busy]')).toHaveCount(0)
    await expect(page.getByRole('main')).not.toContainText(/rabbitmq|feed-importer|general-a|eu-west/)
    await field(page, 'Search by name').fill('payments')
    await expect(page.getByText('Not everything could be checked')).toBeVisible()
    await page.goto('/findings?cluster=production&ns=data')
    await expect(page.getByText('No access', { exact: true })).toBeVisible()
  })
})

test('shows the demo’s risks worst first, filters by severity, and fits a phone in Chinese and in the dark', async ({ page }) => {
  await page.goto('/findings?cluster=production')
  const risks = {
    SingleNode: 'reviews',
    SingleZone: 'recommendations',
    BudgetBlocksDrain: 'rabbitmq',
    ScaleOutBlocked: 'catalog',
  }
  for (const [code, name] of Object.entries(risks)) await expect(groupOf(page, code)).toContainText(name)
  await expect(page.getByRole('region').first()).toContainText(/\d errors?/)
  await expectAccessible(page)
  await page.getByRole('radiogroup', { name: 'Severity' }).getByText('Error').click()
  await expect(groupOf(page, 'SingleZone')).toBeHidden()
  await expect(groupOf(page, 'NextRolloutStalls')).toContainText('inference')

  await button(page, 'Use the dark theme').click()
  await button(page, '中文').click()
  await page.setViewportSize({ width: 360, height: 700 })
  for (const address of [
    '/findings?cluster=production&all=true&pages=SingleNode.1',
    '/findings/SingleNode/plan?cluster=production',
  ]) {
    await page.goto(address)
    await expect(rowOf(page, 'reviews').first()).toContainText(/\p{Script=Han}/u)
    await expect(page.locator('[aria-busy]')).toHaveCount(0)
    await expectAccessible(page)
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360)
  }
})
