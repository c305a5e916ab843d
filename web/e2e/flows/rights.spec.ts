import { test } from '../support/berth'
import { addToDraft, apply, button, deploy, openForm, region, review, type } from '../support/editor'
import { expect, expectAccessible, signedIn } from '../support/test'

test.describe('with rights in one namespace', () => {
  test.use({ storageState: ({ demo }, use) => use(signedIn(demo.url, demo.limitedToken)) })

  test('does everything there, and is told "no access" elsewhere', async ({ page, staging, refusals }) => {
    refusals.push(403)
    const app = deploy(staging, {})
    await page.goto('/workloads?cluster=staging')
    await expect(page.getByRole('link', { name: 'checkout' })).toBeVisible()
    await expect(page.getByRole('link', { name: 'postgres' })).toBeHidden()
    await expect(page.getByRole('note')).toContainText('No access to')
    await expectAccessible(page)
    await page.getByRole('link', { name: app.name }).click()
    await expect(region(page, 'Where its pods can run')).toContainText('Placement unknown')
    const form = await openForm(page, 'Node selector')
    await type(form, 'Node label', 'disk')
    await type(form, 'Value', 'ssd')
    await addToDraft(form)
    await apply(page)
    expect(app.pod('nodeSelector')).toEqual({ disk: 'ssd' })

    for (const elsewhere of ['/nodes?cluster=staging', '/workloads?cluster=staging&ns=data']) {
      await page.goto(elsewhere)
      await expect(page.getByText('No access', { exact: true })).toBeVisible()
    }
  })
})

test('offers no edit of a Job that has started', async ({ page }) => {
  await page.goto('/object/batch/v1/Job/data/reindex?cluster=staging')
  await expect(page.getByRole('note').filter({ hasText: 'This cannot be changed' })).toBeVisible()
  await expect(button(page, /^Add to /)).toHaveCount(0)
})

test('says what manages a workload before any edit', async ({ page }) => {
  await page.goto('/object/apps/v1/Deployment/shop/search?cluster=staging')
  await expect(page.getByRole('note').filter({ hasText: 'Managed by Argo CD search' })).toContainText('Edits get reverted')
})

test('links from an owned object to its owner', async ({ page, staging }) => {
  const owned = staging.kubectl(['-n', 'shop', 'get', 'replicasets', '-l', 'app=web', '-o', 'jsonpath={.items[0].metadata.name}'])
  await page.goto(`/object/apps/v1/ReplicaSet/shop/${owned}?cluster=staging`)
  await page.getByRole('link', { name: 'Edit the Deployment' }).click()
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('web')
})

test('a read-only Berth previews and does not apply', async ({ page, serve, staging }) => {
  const app = deploy(staging, {})
  const { link, home } = await serve({ readOnly: true })
  await page.goto(link)
  await expect(page.getByRole('banner')).toContainText('Read-only')
  await page.goto(new URL(app.url(), home).href)
  await addToDraft(await openForm(page, 'Topology spread'))
  await expect(button(await review(page), 'Apply to staging')).toBeDisabled()
})
