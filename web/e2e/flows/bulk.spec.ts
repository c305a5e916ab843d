import { button, choose, deploy, exists, field, region, type, uniqueName } from '../support/editor'
import { expect, expectAccessible, test } from '../support/test'

test('plans a change over two clusters, applies it in waves and undoes it', async ({ page, staging, production }) => {
  const labels = { team: uniqueName('team') }
  const apps = [deploy(staging, {}, { labels }), deploy(production, {}, { labels })]
  const leftOut = deploy(staging, {}, { labels })
  deploy(staging, { tolerations: [exists('spot')] }, { labels })
  await page.goto(`/bulk?cluster=staging&selector=team%3D${labels.team}`)
  await page.getByRole('checkbox', { name: 'production' }).check()
  await button(page, 'Add an edit').click()
  const form = page.getByRole('form')
  await type(form, 'Taint key', 'spot')
  await form.getByText('Any value').click()
  await button(form, 'Keep this edit').click()
  await button(page, 'Make a plan').click()
  await expect(region(page, '3. The plan')).toContainText('Will change 3Unchanged 1')
  await page.getByLabel(`Include ${leftOut.name}`).uncheck()
  await field(page, 'Workloads in a wave').fill('1')
  await expectAccessible(page)
  await button(page, 'Apply to 2 workloads').click()

  await expect(region(page, 'Finished').getByText('Rolled out')).toHaveCount(2)
  for (const app of apps) expect(app.pod('tolerations')).toEqual([exists('spot')])
  expect(leftOut.pod('tolerations')).toBeUndefined()
  await expectAccessible(page)
  await page.reload()
  await button(page, 'Undo the batch…').click()
  await button(page.getByRole('dialog'), 'Undo the batch').click()
  await expect(region(page, 'Undo finished')).toBeVisible()
  for (const app of apps) expect(app.pod('tolerations')).toBeUndefined()
})

test('cancels a wave that stalls, before the next starts', async ({ page, staging }) => {
  const stem = uniqueName('stall')
  const apps = ['a', 'b'].map((suffix) => deploy(staging, {}, { name: `${stem}-${suffix}` }))
  await page.goto(`/workloads?cluster=staging&q=${stem}`)
  await expect(page.getByRole('row')).toHaveCount(3)
  await page.getByLabel('Select all on this page').check()
  await button(page, 'Change 2 selected…').click()
  await button(page, 'Add an edit').click()
  const form = page.getByRole('form')
  await choose(form, 'Kind of rule', 'Node selector')
  await type(form, 'Node label', 'pool')
  await type(form, 'Value', 'nowhere')
  await button(form, 'Keep this edit').click()
  await button(page, 'Make a plan').click()
  await expect(page.getByRole('table', { name: 'Demand against room' })).toContainText('0 / 2')
  await field(page, 'Workloads in a wave').fill('1')
  await button(page, 'Apply to 2 workloads').click()
  await expect(region(page, 'Applying')).toContainText('Rolling out')
  await button(page, 'Cancel').click()

  await expect(button(region(page, 'Stopped'), 'Resume')).toBeVisible()
  expect(apps.map((app) => app.pod('nodeSelector'))).toEqual([{ pool: 'nowhere' }, undefined])
})

test('copies rules to another workload', async ({ page, staging }) => {
  const [source, target] = [
    deploy(staging, { nodeSelector: { disk: 'ssd' }, tolerations: [exists('spot')] }),
    deploy(staging, {}),
  ]
  await page.goto(source.url())
  await button(page, 'Copy these rules to…').click()
  await expectAccessible(page)
  await button(page, 'Choose the workloads…').click()
  await type(page.getByRole('main'), 'Search by name', target.name)
  await expect(page.getByText('1 workload in staging')).toBeVisible()
  await button(page, 'Make a plan').click()
  await button(page, 'Apply to 1 workload').click()
  await expect(region(page, 'Finished')).toBeVisible()
  expect(target.read('spec.template.spec')).toMatchObject({ nodeSelector: { disk: 'ssd' }, tolerations: [exists('spot')] })
})
