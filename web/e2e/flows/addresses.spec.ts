import { expect, test } from '../support/test'

test('a page past the end turns to the last one', async ({ page }) => {
  for (const [list, row] of [
    ['workloads?ns=ml&page=99', 'trainer'],
    ['nodes?page=99999999999999999999', 'spot-a'],
  ]) {
    await page.goto(`/${list ?? ''}&cluster=staging`)
    await expect(page.getByRole('row', { name: row })).toBeVisible()
    await expect(page.getByText(/^1–(\d+) of \1$/)).toBeVisible()
  }
})

test('the demo’s link opens the cluster that has the pending workload', async ({ page, demo }) => {
  await page.goto(demo.link.replace(/#.*/, '')) // its code may have expired by now
  await expect(page).toHaveURL('/workloads?cluster=staging')
  await expect(page.getByRole('row', { name: 'trainer' })).toBeVisible()
})
