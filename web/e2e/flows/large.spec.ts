// The pages on a cluster of 5,000 nodes.
import { button, choose, field } from '../support/editor'
import { groupOf } from '../support/findings'
import { expect, expectAccessible, test } from '../support/test'
import { answer, cells, counts, inAddress, nodeMap, question, rows } from '../support/whatif'

test.use({ demoFlags: ['-large'] })

test('What if marks a zone on the map, and pages its rows', async ({ page }) => {
  await page.goto('/whatif?cluster=large')
  await cells(page).filter({ hasText: '120 down' }).click()
  await expect(counts(page)).toContainText('120 Down')
  await expect(nodeMap(page).getByRole('status')).toContainText('Lost 1,667')
  await expect(rows(page)).toHaveCount(20)
  await button(page, 'Page 2').click()
  await expect(rows(page).first()).toContainText('app-040')
  await field(page, 'Search by name').fill('app-238')
  await expect(rows(page)).toHaveText([/^Downapp-238/])
  await expect(counts(page)).toContainText('120 Down')

  const corner = { position: { x: 1, y: 1 } }
  await nodeMap(page).getByRole('img', { name: /^a:/ }).click(corner)
  await expect(page.getByText('The label selector picks node-0000')).toBeVisible()
  await nodeMap(page).getByRole('img', { name: /^b:/ }).click(corner)
  await expect(nodeMap(page).getByRole('status')).toContainText('Lost 1,668')
  await expect(rows(page).first()).toContainText('app-000')
  expect(inAddress(page, 'q')).toBeNull()
})

test('What if shows that it works on each node, and stops when the question changes', async ({ page }) => {
  await page.goto('/whatif?cluster=large&action=drain')
  await expect(cells(page)).toHaveCount(3)
  // The request is held back, so that the test need not race its answer.
  await page.route('**/cluster/large/whatif*', () => undefined, { times: 1 })
  await choose(question(page), 'Together or in turn', 'Each node in turn')
  await expect(answer(page)).toContainText('Simulating…')
  await expect(cells(page)).toHaveCount(0)
  const cancelled = page.waitForEvent('requestfailed', (request) => request.url().includes('/whatif'))
  await question(page).getByText('Lost').click()
  expect((await cancelled).postDataJSON()).toMatchObject({ action: 'drain' })

  await expect(answer(page)).toContainText('1–50 of 5,000')
  await expectAccessible(page)
  await field(page, 'Search by name').fill('4999')
  await expect(cells(page)).toHaveCount(1)
  await cells(page).click()
  await expect(nodeMap(page).getByRole('status')).toContainText('Lost 1')
  expect(inAddress(page, 'nodes')).toBe('node-4999')
  await page.goBack()
  await expect(cells(page)).toHaveText([/^node-4999/])
})

test('Findings draws one page of a group at a time, and keeps it in the address', async ({ page }) => {
  await page.goto('/findings?cluster=large&severity=warning')
  const group = groupOf(page, 'SingleZone')
  await expect(group).toContainText(/1–10 of \d{3}/)
  await expect(page.locator('tbody tr')).toHaveCount(10)
  const names = group.getByRole('table').getByRole('link')
  const first = await names.allInnerTexts()
  await button(group, 'Page 2').click()
  await page.reload()
  await expect(group).toContainText('11–20 of')
  expect((await names.allInnerTexts()).filter((name) => !first.includes(name))).toHaveLength(10)
  await expectAccessible(page)
  await group.getByRole('button', { expanded: true }).press('Enter')
  await expect(page.getByRole('table')).toHaveCount(0)

  await page.goto('/workloads?cluster=large')
  await expect(page.getByRole('row', { name: 'app-048' }).getByRole('link', { name: /finding/ })).toBeVisible()
})
