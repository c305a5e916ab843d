import { test } from '../support/berth'
import { addToleration, deploySeveral } from '../support/bulk'
import { addToDraft, apply, button, deploy, openForm, region, review, type, uniqueName } from '../support/editor'
import { expect, expectAccessible, signedIn } from '../support/test'

test.describe('with rights in one namespace', () => {
  test.use({ storageState: ({ demo }, use) => use(signedIn(demo.url, demo.limitedToken)) })

  test('does everything there, and is told "no access" elsewhere', async ({ page, staging, refusals }) => {
    refusals.push(403)
    const app = deploy(staging, {})
    await page.goto('/workloads?cluster=staging&sort=-name') // other tests' workloads fill the first page
    await expect(page.getByRole('link', { name: 'thumbnailer', exact: true })).toBeVisible()
    await expect(page.getByRole('link', { name: 'postgres' })).toBeHidden()
    await expect(page.getByRole('note')).toContainText('No access to')
    await expectAccessible(page)
    await page.goto(`/workloads?cluster=staging&q=${app.name}`)
    await page.getByRole('link', { name: app.name, exact: true }).click()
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

  test("reads the scheduler's message, and sees a stalled rollout as stalled", async ({ page, staging }) => {
    const app = deploy(staging, {})
    staging.kubectl(['-n', 'shop', 'rollout', 'status', `deployment/${app.name}`])
    app.patch({ spec: { template: { spec: { nodeSelector: { disk: 'none' } } } } })
    await page.goto(app.url())
    await expect(region(page, 'Rollout stalled')).toBeVisible()
    await expect(region(page, 'Why pending')).toContainText(/the scheduler says: 0\/\d+ nodes are available/)
  })

  test('gets one notice of all that a plan leaves out', async ({ page, staging }) => {
    await page.goto(deploySeveral(staging, {}).bulkUrl)
    await addToleration(page, 'spot')
    await button(page, 'Make a plan').click()
    await expect(button(page, /^Apply to /)).toBeVisible()
    await expect(page.getByRole('note').filter({ hasText: /no access/i })).toHaveCount(1)
  })

  test('with the right to get placements, fixes a pending pod and sees no node', async ({ page, staging }) => {
    const ns = uniqueName('team')
    const rules = [{ apiGroups: ['scheduling.berth'], resources: ['placements'], verbs: ['get'] }]
    staging.kubectl(['create', 'namespace', ns])
    staging.create({
      apiVersion: 'rbac.authorization.k8s.io/v1',
      kind: 'Role',
      metadata: { name: 'placements', namespace: ns },
      rules,
    })
    staging.kubectl(['-n', ns, 'create', 'rolebinding', 'placements', '--role=placements', '--user=shop-developer'])
    staging.kubectl(['-n', ns, 'create', 'rolebinding', 'edit', '--clusterrole=edit', '--user=shop-developer'])
    const app = deploy(staging, { nodeSelector: { disk: 'none' } }, { ns })
    await page.goto(app.url())
    const side = region(page, 'Where its pods can run')
    await expect(side).toContainText('they are counted here and not named')
    await expect(side).toContainText(/Nodes that fit\s*0 of \d+/)
    const fix = region(page, 'Why pending').getByRole('listitem').filter({ hasText: 'Drop the requirement disk=none' })
    await button(fix, 'Add to draft').click()
    await expect(fix).toContainText('In the draft')
    await expect(side).toContainText('With your edits')
    await expect(side).toContainText('the rollout finishes')
    const nodes = staging.kubectl(['get', 'nodes', '-o', 'jsonpath={.items[*].metadata.name}']).split(' ')
    const html = await page.content()
    expect(nodes.filter((name) => html.includes(name))).toEqual([])
    await apply(page)
    expect(app.pod('nodeSelector')).toBeUndefined()
    await page.goto('/workloads?cluster=staging&ns=shop')
    staging.kubectl(['delete', 'namespace', ns, '--wait=false'])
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
