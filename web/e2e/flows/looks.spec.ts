import { button, region } from '../support/editor'
import { expect, expectAccessible, test } from '../support/test'

const editor = '/object/apps/v1/Deployment/shop/search/rules?cluster=production'

const heaviest = [
  { name: 'the editor', address: editor, last: /^general-a/ },
  { name: 'Findings', address: '/findings?cluster=production', last: 'Draft the fix' },
]

for (const { name, address, last } of heaviest) {
  test(`the first load of ${name} is under 400 kB`, async ({ page }) => {
    await page.goto(address)
    await expect(button(page, last).first()).toBeVisible()
    const bytes = await page.evaluate(async () => {
      await document.fonts.ready
      return performance
        .getEntries()
        .reduce((sum, entry) => sum + (entry instanceof PerformanceResourceTiming ? entry.transferSize : 0), 0)
    })
    expect(bytes).toBeGreaterThan(100_000)
    expect(bytes).toBeLessThan(400_000)
  })
}

test('speaks Chinese, in the dark, and fits 1280 px', async ({ page }) => {
  await page.goto(editor)
  await button(page, 'Use the dark theme').click()
  await button(page, '中文').click()
  await expect(region(page, '节点亲和性')).toContainText('必须运行在 disk 为 nvme 的节点上')
  await expect(page.locator('html')).toHaveAttribute('data-mantine-color-scheme', 'dark')
  const stalling = editor.replace('shop/search', 'ml/inference')
  for (const address of [editor, stalling, editor.replace('rules', 'rollout'), '/workloads', '/nodes', '/bulk', '/changes']) {
    await page.goto(address)
    await expect(page.getByRole('heading', { level: 1 })).toBeVisible()
    await expect(page.locator('[aria-busy]')).toHaveCount(0)
    await expectAccessible(page)
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(1280)
  }
})
