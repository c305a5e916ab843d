import { addToleration, deploySeveral, planAndApply } from '../support/bulk'
import { button, deploy, exists, field, region, type, uniqueName } from '../support/editor'
import { expect, expectAccessible, test } from '../support/test'

test('plans a change over two clusters, applies it in waves and undoes it', async ({ page, staging, production }) => {
  const labels = { team: uniqueName('team') }
  const apps = [deploy(staging, {}, { labels }), deploy(production, {}, { labels })]
  const leftOut = deploy(staging, {}, { labels })
  deploy(staging, { tolerations: [exists('spot')] }, { labels })
  await page.goto(`/bulk?cluster=staging&selector=team%3D${labels.team}`)
  await page.getByRole('checkbox', { name: 'production' }).check()
  await expect(region(page, '1. Which workloads')).toContainText('4 workloads: 3 in staging, 1 in production')
  await addToleration(page, 'spot')
  await button(page, 'Make a plan').click()
  await expect(region(page, '3. The plan')).toContainText('Will change 3Unchanged 1')
  await page.getByLabel(`Include ${leftOut.name}`).uncheck()
  await field(page, 'Workloads in a wave').fill('1')
  await expectAccessible(page)
  await button(page, 'Apply to 2 workloads').dblclick()

  await expect(region(page, 'Finished')).toContainText('Changed 2')
  await expect(region(page, 'Workloads').getByText('Rolled out')).toHaveCount(2)
  for (const app of apps) expect(app.pod('tolerations')).toEqual([exists('spot')])
  expect(leftOut.pod('tolerations')).toBeUndefined()
  await expectAccessible(page)
  await button(page, 'Undo the batch…').click()
  await button(page.getByRole('dialog'), 'Undo the batch').click()
  await expect(region(page, 'Undone')).toBeVisible()
  for (const app of apps) expect(app.pod('tolerations')).toBeUndefined()

  await page.getByRole('link', { name: 'Bulk change' }).click()
  await expect(button(page, 'Make a plan')).toBeDisabled()
})

test('keeps the whole set-up when the page is left, so the scope never grows', async ({ page, staging }) => {
  const { stem, apps } = deploySeveral(staging, {}, {})
  const [kept = '', leftOut = ''] = apps.map((app) => app.name)
  const main = page.getByRole('main')
  const everyTemplate = page.getByLabel('In workloads with several pod templates')
  await page.goto('/bulk?cluster=staging')
  await type(main, 'Namespace', 'shop')
  await type(main, 'Search by name', stem)
  await page.getByRole('checkbox', { name: 'production' }).check()
  await addToleration(page, 'spot')
  await everyTemplate.uncheck()
  await button(page, 'Make a plan').click()
  await page.getByLabel(`Include ${leftOut}`).uncheck()

  const leave = () => page.getByRole('link', { name: 'Nodes' }).click()
  const ways = [
    () => leave().then(() => page.getByRole('link', { name: 'Bulk change' }).click()),
    () => leave().then(() => page.goBack()),
    () => page.reload(),
    () => page.goto('/bulk?cluster=production'),
  ]
  for (const leaveAndReturn of ways) {
    await leaveAndReturn()
    await expect(region(page, '1. Which workloads')).toContainText('2 workloads: 2 in staging, 0 in production')
    await expect(field(main, 'Namespace')).toHaveValue('shop')
    await expect(everyTemplate).not.toBeChecked()
    await button(page, 'Make a plan').click()
    await expect(page.getByLabel(`Include ${kept}`)).toBeChecked()
    await expect(button(page, 'Apply to 1 workload')).toBeVisible()
  }

  await page.getByRole('checkbox', { name: 'production' }).uncheck()
  await expect(page.getByText('This change is for staging, and not for production.')).toBeVisible()
  // An address with a scope of its own does not take over the edits that were meant for another.
  await page.goto('/bulk?cluster=staging&ns=data')
  await expect(field(main, 'Namespace')).toHaveValue('data')
  await expect(button(page, 'Make a plan')).toBeDisabled()
  await button(page, 'Start over').click()
  await expect(field(main, 'Namespace')).toHaveValue('')
})

test('removes a toleration whatever its value', async ({ page, staging }) => {
  const spot = (value: string) => ({ key: 'spot', value, effect: 'NoSchedule' })
  const { apps, bulkUrl } = deploySeveral(
    staging,
    { tolerations: [spot('true'), exists('gpu')] },
    { tolerations: [exists('spot'), spot('false')] },
  )
  await page.goto(bulkUrl)
  await addToleration(page, 'spot', 'Remove it where it is')
  await expect(region(page, '2. What changes')).toContainText('spot')
  await planAndApply(page)
  await expect(region(page, 'Finished')).toBeVisible()
  expect(apps.map((app) => app.pod('tolerations'))).toEqual([[exists('gpu')], undefined])
})

test('removes one value of a toleration, and says "any value" where none is typed', async ({ page, staging }) => {
  const others = [{ key: 'spot', value: 'false' }, exists('spot')]
  const { apps, bulkUrl } = deploySeveral(staging, {
    tolerations: [{ key: 'spot', value: 'true' }, { key: 'gpu', value: 'a' }, exists('gpu'), ...others],
  })
  await page.goto(bulkUrl)
  for (const [key, value] of Object.entries({ spot: 'true', gpu: ' ' })) {
    await button(page, 'Add an edit').click()
    await page.getByText('Remove it where it is').click()
    await type(page.getByRole('form'), 'Taint key', key)
    await type(page.getByRole('form'), 'Value', value)
    await button(page, 'Keep this edit').click()
  }
  await expect(region(page, '2. What changes')).toContainText('gpu (any value')
  await planAndApply(page)
  await expect(region(page, 'Finished')).toBeVisible()
  expect(apps[0]?.pod('tolerations')).toEqual(others)
})

test('changes the workloads that are ticked in the list', async ({ page, staging }) => {
  const { stem, apps } = deploySeveral(staging, {}, {})
  await page.goto(`/workloads?cluster=staging&q=${stem}`)
  await page.getByLabel(`Select ${stem}-1`).check()
  await button(page, 'Change 1 selected…').click()
  await addToleration(page, 'spot')
  await planAndApply(page)
  await expect(region(page, 'Finished')).toBeVisible()
  expect(apps.map((app) => app.pod('tolerations'))).toEqual([undefined, [exists('spot')]])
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
