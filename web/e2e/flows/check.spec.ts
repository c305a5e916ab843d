import type { Page } from '@playwright/test'
import { button, field } from '../support/editor'
import { expect, test } from '../support/test'

const manifest = (pool: string) => `apiVersion: apps/v1
kind: Deployment
metadata: {name: basket}
spec:
  selector: {matchLabels: {app: basket}}
  template:
    metadata: {labels: {app: basket}}
    spec:
      containers: [{name: basket, image: basket}]
      nodeSelector:
        pool: ${pool}
`

const text = (page: Page) => page.getByRole('textbox', { name: 'Manifests', exact: true })

const selected = (page: Page) =>
  text(page).evaluate((area: HTMLTextAreaElement) => area.value.slice(area.selectionStart, area.selectionEnd).trim())

async function check(page: Page, content: string) {
  await text(page).fill(content)
  await button(page, 'Check').click()
}

test('a pasted typo is found at its line, and is gone once it is mended', async ({ page }) => {
  await page.goto('/workloads?cluster=staging')
  await page.getByRole('link', { name: 'Check', exact: true }).click()
  await field(page, 'Namespace of manifests that name none').fill('shop')
  await check(page, manifest('genral'))
  const result = page.getByRole('region', { name: 'Result' }).first()
  await expect(result).toContainText('Some pods would not start')
  const row = result.getByRole('row').filter({ hasText: 'No node fits' })
  await expect(row).toContainText(/Deployment · shop.*general/)
  await button(row, 'Line 11').click()
  expect(await selected(page)).toBe('pool: genral')

  await page.keyboard.type('        pool: general')
  await expect(page.getByText('The manifests have changed since this check.')).toBeVisible()
  await button(page, 'Check').click()
  await expect(result).toContainText('No new error or warning')
  expect(await page.evaluate(() => JSON.stringify([localStorage, sessionStorage, location.href]))).not.toContain('basket')
})

test('a template that is not rendered is refused with its line', async ({ page, refusals }) => {
  refusals.push(400)
  await page.goto('/check?cluster=staging')
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: 'basket.yaml', mimeType: 'text/yaml', buffer: Buffer.from(manifest('{{ .Values.pool }}')) })
  await button(page, 'Check').click()
  await expect(page.getByRole('alert')).toContainText('has not been rendered')
  await button(page, 'Line 11').click()
  expect(await selected(page)).toBe('pool: {{ .Values.pool }}')
})
