import { addToleration, deploySeveral, planAndApply } from '../support/bulk'
import { addToDraft, apply, button, deploy, exists, field, openForm, region, review, type, uniqueName } from '../support/editor'
import { expect, expectAccessible, test } from '../support/test'

test('lists a single edit with its reason, and undoes it', async ({ page, staging }) => {
  const [app, reason] = [deploy(staging, {}), uniqueName('INC <i>42</i>')]
  await page.goto(app.url())
  await addToDraft(await openForm(page, 'Topology spread'))
  const dialog = await review(page)
  await field(dialog, 'Why').fill(reason)
  await apply(page, dialog)
  await page.getByRole('link', { name: 'History' }).click()
  await expect(region(page, 'History')).toContainText(reason)

  await page.getByRole('link', { name: 'Changes' }).click()
  await type(page.getByRole('main'), 'Search names and reasons', reason)
  const edits = region(page, 'Single edits').getByRole('article')
  await expect(edits).toHaveCount(1)
  await expect(edits).toContainText(`${app.name}Deployment · shop`)
  await button(edits, 'Undo…').click()
  await expect(dialog).toContainText('topologySpreadConstraints')
  await expectAccessible(page)
  await button(dialog, 'Undo in staging').click()
  await expect(edits).toContainText('Undone')
  await expect(button(edits, 'Undo…')).toBeHidden()
  expect(app.pod('topologySpreadConstraints')).toBeUndefined()
})

test('links from an entry of the history to its batch', async ({ page, staging }) => {
  const { stem, apps, bulkUrl } = deploySeveral(staging, {})
  await page.goto(bulkUrl)
  await addToleration(page, 'spot')
  await planAndApply(page, { Why: 'Cheaper nodes' })
  await expect(region(page, 'Finished')).toBeVisible()
  const address = page.url()
  expect(apps[0]?.pod('tolerations')).toEqual([exists('spot')])

  await page.goto(`/changes?cluster=staging&q=${stem}`)
  await expect(region(page, 'Single edits')).toContainText('No edit matches')
  await page.getByLabel('Include the edits that batches made').check()
  await page.getByRole('link', { name: stem }).click()
  await expect(region(page, 'History')).toContainText('Cheaper nodes')
  await region(page, 'History')
    .getByRole('link', { name: /^Batch / })
    .click()
  await expect(page).toHaveURL(address)
  await expect(region(page, 'Finished')).toBeVisible()
})

test('says that a batch does not exist', async ({ page, refusals }) => {
  refusals.push(404)
  await page.goto('/changes/none?cluster=staging')
  await expect(page.getByText('Not found', { exact: true })).toBeVisible()
})

test('reads no list again while nothing changes', async ({ page }) => {
  await page.route('**/events', () => undefined)
  await page.clock.install()
  const lists = [/\/edits\?/, /\/batches\?/, /\/namespaces$/, /\/clusters$/].map((path) => page.waitForResponse(path))
  await page.goto('/changes?cluster=staging')
  await Promise.all(lists)
  const asked: string[] = []
  page.on('request', (request) => asked.push(new URL(request.url()).pathname))
  const clusters = page.waitForResponse('**/k8s/clusters')
  await page.clock.runFor('01:05')
  await clusters
  expect(asked.filter((path) => /edits|batches|workloads|namespaces/.test(path))).toEqual([])
})

test('shows a batch that is made in another tab', async ({ page, context, staging }) => {
  const [{ bulkUrl }, reason] = [deploySeveral(staging, {}), uniqueName('elsewhere')]
  await page.goto('/changes?cluster=staging')
  const other = await context.newPage()
  await other.goto(bulkUrl)
  await addToleration(other, 'spot')
  await planAndApply(other, { Why: reason })
  await expect(region(page, 'Finished batches')).toContainText(reason, { timeout: 30_000 })
})
