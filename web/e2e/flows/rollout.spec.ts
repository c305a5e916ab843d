import { apply, button, choose, deploy, field, region, uniqueName } from '../support/editor'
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

test('has no draft once the settings are back to what is stored', async ({ page, staging }) => {
  const app = deploy(staging, {})
  app.patch({ spec: { strategy: { rollingUpdate: { maxSurge: '50%' } } } })
  await page.goto(app.url('rollout'))
  await button(page, `${extra}: return to the default`).click()
  await expect(field(page, extra)).toHaveValue('25')
  await field(page, extra).fill('50')
  await expect(region(page, 'Draft')).toBeHidden()

  await field(page, down).fill('10')
  await choose(region(page, 'Rollout'), 'Strategy', 'Recreate')
  await expect(field(page, extra)).toBeHidden()
  await choose(region(page, 'Rollout'), 'Strategy', 'RollingUpdate')
  await expect(region(page, 'Draft')).toBeHidden()
  await expect(field(page, extra)).toHaveValue('50')
})

test('adds, changes and removes canary steps in one draft', async ({ page, staging }) => {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } }
  const definition = {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: 'rollouts.argoproj.io' },
    spec: {
      group: 'argoproj.io',
      scope: 'Namespaced',
      names: { kind: 'Rollout', plural: 'rollouts' },
      versions: [{ name: 'v1alpha1', served: true, storage: true, schema }],
    },
  }
  staging.create(definition)
  try {
    staging.kubectl(['wait', '--for=condition=Established', 'crd/rollouts.argoproj.io'])
    const name = uniqueName('canary')
    const template = { spec: { containers: [{ name: 'main', image: 'main' }] } }
    const spec = { replicas: 10, template, strategy: { canary: { steps: [{ setWeight: 10 }, { pause: {} }] } } }
    staging.create({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Rollout', metadata: { name, namespace: 'shop' }, spec })
    await page.goto(`/object/argoproj.io/v1alpha1/Rollout/shop/${name}/rollout?cluster=staging`)
    const step = (n: number) => field(page, `Canary weight at step ${n}`)
    for (const n of [3, 4, 5]) {
      await button(page, 'Add a canary step').click()
      await expect(step(n)).toBeVisible()
    }
    await step(5).fill('90')
    await expect(page.getByRole('group', { name: 'step 5' })).toContainText('9 pods')
    await button(page, 'Remove: Canary weight at step 3').click()
    await expect(step(5)).toBeHidden()
    await apply(page)
    expect(staging.read('shop', `rollout/${name}`, 'spec.strategy.canary.steps')).toEqual([
      { setWeight: 10 },
      { pause: {} },
      { setWeight: 50 },
      { setWeight: 90 },
    ])
    await page.goto('/nodes?cluster=staging')
  } finally {
    staging.kubectl(['delete', 'crd', definition.metadata.name])
  }
})
