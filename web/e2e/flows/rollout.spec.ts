import { apply, button, choose, deploy, field, region } from '../support/editor'
import { expect, expectAccessible, test } from '../support/test'

const [down, extra] = ['Pods that may be down', 'Extra pods']

test('sets 25% and shows the pod count', async ({ page, staging }) => {
  const app = deploy(staging, {}, { replicas: 10 })
  app.patch({ spec: { strategy: { rollingUpdate: { maxUnavailable: 1, maxSurge: 1 } } } })
  await page.goto(app.url('rollout'))
  await field(page, down).fill('25%')
  await field(page, extra).fill('25 %')

  await expect(page.getByRole('group', { name: down })).toContainText('2 pods of 10')
  await expect(page.getByRole('group', { name: extra })).toContainText('3 pods of 10')
  await expect(region(page, 'Rollout')).toContainText('8 serving at least')
  await expectAccessible(page)
  await apply(page)
  expect(app.read('spec.strategy.rollingUpdate')).toEqual({ maxUnavailable: '25%', maxSurge: '25%' })
})

test('refuses a bad amount beside its field, and sends counts as numbers', async ({ page, staging, refusals }) => {
  refusals.push(422)
  const app = deploy(staging, {})
  await page.goto(app.url('rollout'))
  for (const [typed, why] of [
    ['120', 'at most 100%'],
    ['2.5', 'whole'],
    ['-1', 'whole'],
  ] as const) {
    await field(page, down).fill(typed)
    await expect(page.getByRole('group', { name: down })).toContainText(why)
    await expect(button(page, 'Review…')).toBeDisabled()
  }
  for (const [setting, typed] of [
    [down, '0'],
    [extra, '25'],
  ] as const) {
    await page.getByRole('group', { name: setting }).getByText('Count').click()
    await field(page, setting).fill(typed)
  }
  await apply(page)
  expect(app.read('spec.strategy.rollingUpdate')).toEqual({ maxUnavailable: 0, maxSurge: 25 })

  await choose(region(page, 'Rollout'), 'Strategy', 'Recreate')
  await apply(page)
  expect(app.read('spec.strategy')).toEqual({ type: 'Recreate' })
})
