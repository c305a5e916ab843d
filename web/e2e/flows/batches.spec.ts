import { writeFileSync } from 'node:fs'
import type { Page } from '@playwright/test'
import { berthCommand, freeAddress, test } from '../support/berth'
import { addSelector, addToleration, deploySeveral, planAndApply, rowOf } from '../support/bulk'
import { button, deploy, exists, field, region, uniqueName } from '../support/editor'
import { expect, expectAccessible, signedIn } from '../support/test'
import type { Cluster } from '../support/world'

const wave = 'Workloads in a wave'
const wait = 'Minutes to wait for progress'

/** Two workloads. A batch's selector strands the first until a node gets its label, and the second has no pods to place. */
async function startStalling(page: Page, cluster: Cluster, minutes: string) {
  const { stem, apps, bulkUrl } = deploySeveral(cluster, {}, {})
  const [stuck, next] = apps as [(typeof apps)[0], (typeof apps)[0]]
  next.patch({ spec: { replicas: 0 } })
  await expect.poll(() => stuck.read('status.readyReplicas')).toBe(1)
  await page.goto(bulkUrl)
  await addSelector(page, stem, 'yes')
  await planAndApply(page, { [wave]: '1', [wait]: minutes })
  return {
    stuck,
    next,
    selector: { [stem]: 'yes' },
    makeRoom: () => cluster.kubectl(['label', 'node', 'general-a', `${stem}=yes`]),
  }
}

async function order(page: Page, opener: string | RegExp, submit: string, boxes: Record<string, string> = {}) {
  await button(page, opener).click()
  const dialog = page.getByRole('dialog')
  for (const [label, text] of Object.entries(boxes)) await field(dialog, label).fill(text)
  await expectAccessible(page)
  await button(dialog, submit).click()
  await expect(dialog).toBeHidden()
}

test('undoes a batch from a fresh browser profile, after Berth has restarted', async ({ page, browser, serve, staging }) => {
  const { apps, bulkUrl } = deploySeveral(staging, {}, {})
  const reason = uniqueName('Move to <b>spot</b>')
  const yesterday = await serve({})
  await page.goto(yesterday.link)
  await expect(page.getByRole('banner')).toContainText('Changes')
  await page.goto(new URL(bulkUrl, yesterday.home).href)
  await addToleration(page, 'spot')
  await planAndApply(page, { Why: reason })
  await expect(region(page, 'Finished')).toBeVisible()
  await page.goto('/workloads')
  await yesterday.stop()

  const today = await serve({})
  const profile = await browser.newContext({ storageState: { cookies: [], origins: [] } })
  const fresh = await profile.newPage()
  await fresh.goto(today.link)
  await expect(fresh.getByRole('banner')).toContainText('Changes')
  await fresh.goto(new URL('/changes?cluster=staging', today.home).href)
  await region(fresh, 'Finished batches').getByRole('article').filter({ hasText: reason }).getByRole('link').click()
  await expect(region(fresh, 'Finished')).toContainText('Changed 2')
  await expect(region(fresh, 'What it changes')).toContainText('spot')
  await order(fresh, 'Undo the batch…', 'Undo the batch', { Why: 'Too many evictions' })
  await expect(region(fresh, 'Undone')).toBeVisible()
  await expect(region(fresh, 'Who, when and why')).toContainText('Too many evictions')
  expect(apps.map((app) => app.pod('tolerations'))).toEqual([undefined, undefined])
  await profile.close()
})

test('goes on after its tab has closed, and is followed from another', async ({ page, context, staging }) => {
  const tab = await context.newPage()
  const { stuck, next, selector, makeRoom } = await startStalling(tab, staging, '10')
  await expect(rowOf(tab, stuck.name)).toContainText('Rolling out')
  const address = tab.url()
  await tab.close()
  expect(next.pod('nodeSelector')).toBeUndefined()
  makeRoom()
  await expect.poll(() => next.pod('nodeSelector')).toEqual(selector)
  await page.goto(address)
  await expect(region(page, 'Finished')).toContainText('Changed 2')
})

test('keeps outcomes through a reload, a cancel and a resume', async ({ page, staging }) => {
  const { stuck, next, selector, makeRoom } = await startStalling(page, staging, '10')
  await expect(rowOf(page, stuck.name)).toContainText('ChangedRolling out')
  await page.reload()
  await expect(region(page, 'Applying')).toContainText('Changed 1Not started 1Rolling out 1')
  await expectAccessible(page)
  await button(page, 'Cancel').click()
  await expect(region(page, 'Incomplete')).toContainText('2 workloads still to finish')
  expect([stuck.pod('nodeSelector'), next.pod('nodeSelector')]).toEqual([selector, undefined])

  await page.getByRole('link', { name: 'All changes' }).click()
  await region(page, 'Needs attention')
    .getByRole('link', { name: Object.keys(selector)[0] })
    .click()
  await expect(rowOf(page, stuck.name)).toContainText('Changed')
  await order(page, 'Resume…', 'Go on with the batch')
  await expect(region(page, 'Applying')).toBeVisible()
  makeRoom()
  await expect(region(page, 'Finished')).toContainText('2 of 2 settledChanged 2')
  await page.reload()
  await expect(rowOf(page, stuck.name)).toContainText('ChangedRolled out')
})

test('retries a stalled row, skips it, and takes it up again', async ({ page, staging }) => {
  const { stuck, next, selector, makeRoom } = await startStalling(page, staging, '0.03')
  await expect(region(page, 'Incomplete')).toContainText('1 workload failed, 1 workload still to finish')
  await expect(rowOf(page, stuck.name)).toContainText('ChangedStalled')
  await order(page, 'Retry and go on…', 'Go on with the batch')
  await expect(region(page, 'Who, when and why')).toContainText('Resumed')
  await expect(region(page, 'Incomplete')).toContainText('Changed 1Not started 1Stalled 1')
  expect(next.pod('nodeSelector')).toBeUndefined()

  await order(page, `Skip ${stuck.name}`, 'Skip and go on')
  await expect(region(page, 'Finished')).toContainText('Changed 2Stalled 1Skipped 1')
  expect(next.pod('nodeSelector')).toEqual(selector)

  makeRoom()
  await order(page, `Retry ${stuck.name}`, 'Retry', { [wait]: '5' })
  await expect(rowOf(page, stuck.name)).toContainText('ChangedRolled out')
  await expect(region(page, 'Finished')).not.toContainText('Skipped')
})

test('offers a reader and a read-only Berth nothing that writes', async ({ page, browser, serve, staging }) => {
  const { stem, bulkUrl } = deploySeveral(staging, {})
  const reader = uniqueName('reader')
  staging.kubectl(['-n', 'shop', 'create', 'role', reader, '--verb=get,list', '--resource=deployments'])
  staging.kubectl(['-n', 'shop', 'create', 'rolebinding', reader, `--role=${reader}`, `--user=${reader}`])
  const [writable, readOnly] = [await serve({}), await serve({ readOnly: true })]
  await page.goto(writable.link)
  await expect(page.getByRole('banner')).toContainText('Changes')
  await page.goto(new URL(bulkUrl, writable.home).href)
  await addSelector(page, stem, 'yes')
  await planAndApply(page, { [wait]: '0.02' })
  await expect(button(page, 'Skip 1 failed and go on…')).toBeVisible()
  const { pathname } = new URL(page.url())

  for (const [{ home }, flags] of [
    [writable, ['--user', reader]],
    [readOnly, []],
  ] as const) {
    const profile = await browser.newContext({ storageState: signedIn(new URL(home).origin, berthCommand(['token', ...flags])) })
    const other = await profile.newPage()
    await other.goto(new URL(`${pathname}?cluster=staging`, home).href)
    await expect(region(other, 'Incomplete')).toContainText('Stalled 1')
    await expect(other.getByRole('main').getByRole('button')).toHaveCount(0)
    await other.goto(new URL(`/changes?cluster=staging&batches=true&q=${stem}`, home).href)
    await expect(region(other, 'Single edits').getByRole('article')).toHaveCount(1)
    await expect(button(other, 'Undo…')).toHaveCount(0)
    await profile.close()
  }
  await order(page, 'Skip 1 failed and go on…', 'Skip and go on')
  await expect(region(page, 'Finished')).toContainText('Skipped 1')
})

test('is incomplete while a cluster is down, and retries its rows', async ({
  page,
  serve,
  staging,
  production,
  refusals,
}, info) => {
  refusals.push(503)
  const { stem, bulkUrl } = deploySeveral(staging, {})
  const away = deploy(production, {}, { name: `${stem}-away` })
  const kubeconfig = JSON.parse(staging.kubectl(['config', 'view', '--raw', '-o', 'json'])) as object
  const server = production.kubectl(['config', 'view', '--minify', '-o', 'jsonpath={.clusters[0].cluster.server}'])
  const { link, home } = await serve({}, kubeconfig)
  async function moveProduction(to: string, ready: boolean) {
    writeFileSync(info.outputPath('kubeconfig'), JSON.stringify(kubeconfig).replace(server, to))
    const headers = { Authorization: `Bearer ${berthCommand(['token'])}` }
    const reaches = () => fetch(new URL('k8s/cluster/production/workloads', home), { headers }).then(({ ok }) => ok)
    await expect.poll(reaches).toBe(ready)
  }
  await page.goto(link)
  await expect(page.getByRole('banner')).toContainText('Changes')
  await page.goto(new URL(`${bulkUrl}&in=staging&in=production`, home).href)
  await addToleration(page, 'spot')
  await button(page, 'Make a plan').click()
  await expect(button(page, 'Apply to 2 workloads')).toBeVisible()
  await moveProduction(`https://${await freeAddress()}`, false)
  await button(page, 'Apply to 2 workloads').click()
  await expect(region(page, 'Incomplete')).toContainText('1 workload failed')
  await expect(rowOf(page, away.name)).toContainText('Refused')

  await moveProduction(server, true)
  await order(page, 'Retry and go on…', 'Go on with the batch')
  await expect(region(page, 'Finished')).toContainText('Changed 2')
  expect(away.pod('tolerations')).toEqual([exists('spot')])
})

test('opens the batch although the reply to Apply was lost', async ({ page, context, staging }) => {
  const tab = await context.newPage() // the cut request is logged as an error
  await tab.route('**/k8s/bulk/apply?*', (route) => route.fetch().then(() => route.abort()))
  await tab.goto(deploySeveral(staging, {}).bulkUrl)
  await addToleration(tab, 'spot')
  await planAndApply(tab)
  await page.goto(tab.url())
  await expect(region(page, 'Finished')).toContainText('Changed 1')
})

test('pages, searches and skips the rows of a batch of 5,000', async ({ page, request, demo }) => {
  const batch = uniqueName('large')
  const missing = { cluster: 'staging', group: 'apps', version: 'v1', kind: 'Deployment', ns: 'shop' }
  const targets = Array.from({ length: 5000 }, (_, i) => ({ ...missing, name: `gone-${i}` }))
  const edits = [{ verb: 'add', section: 'tolerations', rule: exists('spot') }]
  const headers = { Authorization: `Bearer ${demo.token}` }
  await expect(await request.post('/k8s/bulk/apply?detach=true', { headers, data: { batch, targets, edits, wave: 0 } })).toBeOK()
  await page.goto(`/changes/${batch}?cluster=staging`)
  await expect(region(page, 'Incomplete')).toContainText('5,000 workloads failed')
  await expect(page.getByRole('row')).toHaveCount(51)
  await field(page, 'Find a workload').fill('gone-4999')
  await expect(page.getByRole('row')).toHaveCount(2)
  await order(page, 'Skip 5,000 failed and go on…', 'Skip and go on')
  await expect(region(page, 'Finished')).toContainText('Skipped 5,000')
})
