import { execFileSync } from 'node:child_process'
import { dirname } from 'node:path'
import { addToDraft, button, deploy, openForm } from '../support/editor'
import { expect, test } from '../support/test'

test('exports a draft that kubectl can apply, and writes nothing itself', async ({ page, demo, staging }) => {
  const app = deploy(staging, {})
  await page.goto(app.url())
  await addToDraft(await openForm(page, 'Pod anti-affinity'))
  await button(page, 'Export…').click()
  const downloaded = page.waitForEvent('download')
  await button(page, 'Download').click()
  const script = await (await downloaded).path()
  await page.getByText('Kustomize patches').click()
  await expect(page.getByRole('dialog')).toContainText('kustomization.yaml')
  expect(app.pod('affinity')).toBeUndefined()

  execFileSync('sh', [script], {
    env: {
      HOME: dirname(demo.kubeconfig), // for kubectl's cache
      KUBECONFIG: demo.kubeconfig,
      PATH: `${dirname(demo.kubectl)}:${process.env.PATH ?? ''}`,
    },
  })
  expect(app.pod('affinity')).toHaveProperty('podAntiAffinity')
})
