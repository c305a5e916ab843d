import { execFileSync } from 'node:child_process'
import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import type { Page } from '@playwright/test'
import { addToDraft, button, choose, deploy, exists, openForm, type, uniqueName } from '../support/editor'
import { expect, test } from '../support/test'

/** Downloads the archive, and gives the folder that it is unpacked into. */
async function unpack(page: Page) {
  const downloaded = page.waitForEvent('download')
  await button(page, 'Download all').click()
  const folder = test.info().outputPath('unpacked')
  execFileSync('unzip', ['-q', await (await downloaded).path(), '-d', folder])
  return folder
}

test('exports a plan over two clusters as one archive whose scripts run', async ({ page, demo, staging, production }) => {
  const labels = { team: uniqueName('team') }
  const apps = [deploy(staging, {}, { labels }), deploy(production, {}, { labels })]
  await page.goto(`/bulk?cluster=staging&selector=team%3D${labels.team}`)
  await page.getByRole('checkbox', { name: 'production' }).check()
  await button(page, 'Add an edit').click()
  const form = page.getByRole('form')
  await type(form, 'Taint key', 'spot')
  await form.getByText('Any value').click()
  await button(form, 'Keep this edit').click()
  await button(page, 'Make a plan').click()
  await button(page, 'Export…').click()
  const folder = await unpack(page)
  await page.getByText('Kustomize patches').click()
  await expect(page.getByRole('dialog')).toContainText('production/unmanaged/kustomization.yaml')
  for (const app of apps) expect(app.pod('tolerations')).toBeUndefined()

  for (const cluster of [staging, production]) {
    execFileSync(join(folder, cluster.name, 'unmanaged.sh'), {
      env: {
        HOME: dirname(demo.kubeconfig), // for kubectl's cache
        KUBECONFIG: demo.kubeconfig,
        PATH: `${dirname(demo.kubectl)}:${process.env.PATH ?? ''}`,
      },
    })
  }
  for (const app of apps) expect(app.pod('tolerations')).toEqual([exists('spot')])
})

test('exports a draft as Helm values under the key that is typed', async ({ page, staging, refusals }) => {
  const app = deploy(staging, { tolerations: [exists('spot')] })
  await page.goto(app.url())
  await addToDraft(await openForm(page, 'Pod anti-affinity'))
  await button(page, 'Export…').click()
  const dialog = page.getByRole('dialog')
  await dialog.getByText('Helm values').click()
  refusals.push(400)
  await dialog.getByLabel('Key in the chart').fill('server..worker')
  await expect(dialog).toContainText('must be names joined by dots')
  await expect(button(dialog, 'Download all')).toBeDisabled()
  await dialog.getByLabel('Key in the chart').fill('server.worker')

  const values = readFileSync(join(await unpack(page), `staging/deployment-shop-${app.name}.values.yaml`), 'utf8')
  expect(values).toContain('server:\n  worker:\n    affinity:\n')
  expect(values).toContain('    tolerations:\n    - key: spot\n')
  await expect(dialog.getByRole('group', { name: 'values.yaml' })).toHaveText(values)
})

test('says which pods an exported taint evicts, and that Helm cannot carry it', async ({ page, staging }) => {
  const app = deploy(staging, { nodeSelector: { 'kubernetes.io/hostname': 'spot-b' }, tolerations: [exists('spot')] })
  await expect.poll(() => app.read('status.readyReplicas')).toBe(1)
  await page.goto('/object/core/v1/Node/-/spot-b/rules?cluster=staging')
  const form = await openForm(page, 'Taints')
  await type(form, 'Key', 'repair')
  await choose(form, 'Effect', /^NoExecute/)
  await addToDraft(form)
  await button(page, 'Export…').click()
  const dialog = page.getByRole('dialog')
  await expect(dialog.getByRole('alert')).toContainText(`shop/${app.name}-`)
  await dialog.getByText('Helm values').click()
  await expect(dialog.getByRole('note').first()).toContainText('this edit changes taints')
})
