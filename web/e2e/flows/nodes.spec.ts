import { addToDraft, apply, button, choose, deploy, openForm, region, review, type } from '../support/editor'
import { expect, expectAccessible, test } from '../support/test'

test('taints a node after showing what it evicts', async ({ page, production, refusals }) => {
  const app = deploy(production, {
    nodeSelector: { 'kubernetes.io/hostname': 'spot-c' },
    tolerations: [{ key: 'spot', operator: 'Exists' }],
  })
  await expect.poll(() => app.read('status.readyReplicas')).toBe(1)
  await page.goto('/nodes?cluster=production')
  await type(page.getByRole('main'), 'Filter by label, such as pool=gpu', 'pool=spot')
  await expect(page.getByRole('row')).toHaveCount(4)
  await expectAccessible(page)
  await page.getByRole('link', { name: 'spot-c' }).click()
  const form = await openForm(page, 'Taints')
  await type(form, 'Key', 'repair')
  await choose(form, 'Effect', /^NoExecute/)
  await expect(region(page, 'What this does to pods')).toContainText(`shop/${app.name}-`)
  await addToDraft(form)

  const dialog = await review(page)
  await expect(dialog).toContainText(`Deployment shop/${app.name}`)
  await expect(button(dialog, 'Apply to production')).toBeDisabled()
  await dialog.getByLabel('I understand').check()
  await apply(page, dialog)
  expect(production.read('', 'node/spot-c', 'spec.taints')).toMatchObject([
    { key: 'spot' },
    { key: 'repair', effect: 'NoExecute' },
  ])
  await expect.poll(() => app.read('status.readyReplicas')).toBeUndefined()

  await button(page, /^Remove: repair/).click()
  const label = await openForm(page, 'Labels')
  await type(label, 'Node label', 'rack')
  await type(label, 'Value', 'r7')
  await addToDraft(label)
  await apply(page)
  expect(production.read('', 'node/spot-c', 'spec.taints')).toMatchObject([{ key: 'spot' }])
  expect(production.read('', 'node/spot-c', 'metadata.labels.rack')).toBe('r7')

  // Undoing that brings the taint back, so it asks too.
  refusals.push(409)
  await expect.poll(() => app.read('status.readyReplicas')).toBe(1)
  await page.getByRole('link', { name: 'History' }).click()
  await button(page, 'Undo…').first().click()
  await button(dialog, 'Undo in production').click()
  await expect(dialog).toContainText(`shop/${app.name}-`)
  await expect(button(dialog, 'Undo in production')).toBeDisabled()
  expect(production.read('', 'node/spot-c', 'spec.taints')).toHaveLength(1)
})
