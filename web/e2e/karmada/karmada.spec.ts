import type { Page } from '@playwright/test'
import { addToDraft, apply, button, field, openForm, region, review, type } from '../support/editor'
import { expectToFit, phone } from '../support/layout'
import { outageNotice, test } from '../support/relay'
import { expect, expectAccessible, signedIn } from '../support/test'
import { Cluster } from '../support/world'

test.use({ demoFlags: ['-karmada'] })

const slowly = { timeout: 300_000 }

test('lists the members, and what is placed on each', async ({ page }) => {
  await page.goto('/workloads?cluster=karmada')
  await page.getByRole('link', { name: 'Karmada' }).click()
  await expect(region(page, 'Members').getByRole('row', { name: /Ready Push/ })).toHaveCount(2)
  await expectAccessible(page)
  await region(page, 'Members').getByRole('link', { name: 'amber' }).click()
  await expect(region(page, 'Placed here').getByRole('row', { name: 'Deployment shop/web' })).toContainText('4')
})

test.describe('with rights in one namespace', () => {
  test.use({ storageState: ({ demo }, use) => use(signedIn(demo.url, demo.limitedToken)) })

  test('says why it cannot tell where a policy places', async ({ page, refusals }) => {
    refusals.push(403)
    await page.goto('/karmada?cluster=karmada&ns=shop')
    const row = region(page, 'Propagation policies').getByRole('row', { name: /^web / })
    await expect(row).toContainText('Unknown, because you may not list members')
  })
})

test('fits a phone', async ({ page }) => {
  await page.setViewportSize(phone.viewport)
  const policy = '/object/policy.karmada.io/v1alpha1/PropagationPolicy/shop/web'
  for (const address of ['/karmada', policy, '/karmada/members/amber']) {
    await page.goto(`${address}?cluster=karmada`)
    await expectToFit(page)
  }
  await field(page, 'New name').fill('a-much-longer-name-for-the-same-member')
  await button(page, 'Dry run').click()
  await expect(button(page, /^Rename amber/)).toBeVisible()
  await expectToFit(page)
})

test('shows no member as Ready while the reads fail, and follows changes', async ({ page, demo, berth }) => {
  const karmada = new Cluster(demo, 'karmada')
  const policy = ['-n', 'shop', 'propagationpolicy', 'later']
  for (const address of ['/karmada/members/amber', '/karmada']) {
    const ready = page.getByRole('main').getByText('Ready', { exact: true })
    await page.goto(`${berth.url}${address}?cluster=karmada`)
    await expect(ready).not.toHaveCount(0)
    berth.cut()
    await expect(outageNotice(page)).toBeVisible()
    await expect(ready).toHaveCount(0)
    berth.restore()
    await expect(ready).not.toHaveCount(0)
    await expect(outageNotice(page)).toBeHidden()
  }
  karmada.create({
    apiVersion: 'policy.karmada.io/v1alpha1',
    kind: 'PropagationPolicy',
    metadata: { name: 'later', namespace: 'shop' },
    spec: { resourceSelectors: [{ apiVersion: 'v1', kind: 'ConfigMap', name: 'later' }] },
  })
  await expect(page.getByRole('link', { name: 'later' })).toBeVisible()
  karmada.kubectl(['delete', ...policy])
  await expect(page.getByRole('link', { name: 'later' })).toBeHidden()
})

test('points from a copy on a member to its template', async ({ page }) => {
  await page.goto('/object/apps/v1/Deployment/shop/web?cluster=amber')
  await page.getByRole('link', { name: 'Edit its template in karmada' }).click()
  await expect(page).toHaveURL('/object/apps/v1/Deployment/shop/web/rules?cluster=karmada')
  await expect(region(page, 'Tolerations')).toBeVisible()
  const side = region(page, 'Where its pods can run')
  await expect(side.getByRole('group', { name: 'Summary' })).toContainText(/amber.*birch/)
  await expect(side).toContainText('Depends')
  await expect(side).not.toContainText('Lowest')
})

test('edits a policy, and asks before it takes a member away', async ({ page, demo, refusals }) => {
  refusals.push(422)
  const placement = (path: string) => new Cluster(demo, 'karmada').read('shop', 'propagationpolicy/web', `spec.placement.${path}`)
  await page.goto('/karmada?cluster=karmada')
  await region(page, 'Propagation policies').getByRole('link', { name: 'web', exact: true }).click()
  const typo = await openForm(page, 'Member affinity')
  await type(typo, 'Member', 'ambre')
  await expect(typo).toContainText('the nearest name is "amber"')
  await button(typo, 'Cancel').click()

  await button(page, 'Remove: May be placed on the member birch').click()
  await expect(region(page, 'Where it places things')).toContainText('birch · Deployment shop/web')
  await expect(region(page, 'Where it places things')).toContainText(/amber 4 → 6.*birch 2 → 0/)
  const dialog = await review(page)
  await expect(button(dialog, 'Apply to karmada')).toBeDisabled()
  await dialog.getByLabel('I understand').check()
  await apply(page, dialog)
  expect(placement('clusterAffinity.clusterNames')).toEqual(['amber'])

  const back = await openForm(page, 'Member affinity')
  await type(back, 'Member', 'birch')
  await expect(region(page, 'Where it places things')).toContainText('birch: Gained')
  await addToDraft(back)
  await apply(page)
  expect(placement('clusterAffinity.clusterNames')).toEqual(['amber', 'birch'])
})

test('a read-only Berth offers no rename', async ({ page, serve }) => {
  const { link, home } = await serve({ readOnly: true })
  await page.goto(link)
  await expect(page.getByText('Read-only')).toBeVisible()
  await page.goto(`${home}karmada/members/amber?cluster=karmada`)
  await expect(region(page, 'Placed here')).toBeVisible()
  await expect(region(page, 'Rename')).toBeHidden()
})

async function renameUpToThePause(page: Page) {
  await field(page, 'New name').fill('cedar')
  await button(page, 'Dry run').click()
  await page.getByText(/objects that name it/).click()
  await expect(region(page, 'Rename')).toContainText('PropagationPolicy shop/web')
  await page.getByLabel('Pause before the point of no return').check()
  await page.getByLabel('I understand').check()
  await expectAccessible(page)
  let writes = 0
  page.on('request', (request) => (writes += Number(request.url().includes('/rename?confirm'))))
  // Two presses with no chance to draw between them.
  await button(page, 'Rename amber to cedar').evaluate((element: HTMLElement) => [1, 2].forEach(() => element.click()))
  await expect(button(page, 'Resume')).toBeVisible(slowly)
  expect(writes).toBe(1)
}

test('renames a member: rolled back once, then resumed after a reload', async ({ page, demo, refusals }) => {
  refusals.push(404) // the journal is gone a moment before the page knows that the rollback is over
  const members = () => new Cluster(demo, 'karmada').kubectl(['get', 'clusters', '-o', 'jsonpath={.items[*].metadata.name}'])
  const uid = () => new Cluster(demo, 'amber').read('shop', 'deployment/web', 'metadata.uid')
  const before = uid()
  await page.goto('/karmada/members/amber?cluster=karmada')
  await renameUpToThePause(page)
  await expect(region(page, 'Status')).toContainText('cut this name off from the member, on purpose')
  await expect(region(page, 'Status')).not.toContainText(/secret/i)
  await expectAccessible(page)
  await button(page, 'Roll back').click()
  await expect(page.getByText('The rename is rolled back')).toBeVisible(slowly)
  expect(members()).toBe('amber birch')

  await renameUpToThePause(page)
  await page.goto('/karmada?cluster=karmada')
  await expect(region(page, 'Members').getByRole('row', { name: /^amber/ })).toContainText('Being renamed to cedar')
  await expect(region(page, 'Members').getByRole('row', { name: /^cedar/ })).toContainText('Being renamed from amber')
  await page.goto('/karmada/members/amber?cluster=karmada')
  await button(page, 'Resume').click()
  await page.getByRole('link', { name: 'Open cedar' }).click(slowly)
  await expect(region(page, 'Placed here')).toContainText('Deployment shop/web')
  expect(members()).toBe('birch cedar')
  expect(uid()).toBe(before)
})
