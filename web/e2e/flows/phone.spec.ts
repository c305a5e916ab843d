import type { Page } from '@playwright/test'
import { berthCommand, test } from '../support/berth'
import { addToleration, deploySeveral, planAndApply } from '../support/bulk'
import { button, deploy, field, openForm, region, requiring, uniqueName } from '../support/editor'
import { expectToFit, phone } from '../support/layout'
import { expect, expectAccessible } from '../support/test'

test.use(phone)

/** A phone, and the narrowest windows that have tables and two columns. */
async function expectToFitEveryWidth(page: Page) {
  for (const width of [960, 760, 360]) {
    await page.setViewportSize({ ...phone.viewport, width })
    await expectToFit(page)
  }
}

test.describe(() => {
  test.use({ storageState: { cookies: [], origins: [] } })

  test('signs in and fixes a pending pod at 360 px', async ({ page, demo, staging }) => {
    const app = deploy(staging, { nodeSelector: { pool: 'spot' } })
    const tap = async (control: ReturnType<typeof button>) => {
      await expect(control).toBeEnabled()
      await expectToFit(page)
      await control.tap()
    }
    await page.goto(`/workloads?cluster=staging&q=${app.name}`)
    await page.locator('input[name=token]').fill(demo.token)
    await tap(button(page, 'Sign in'))
    await tap(page.getByRole('row', { name: app.name }).getByRole('link', { name: 'Why?' }))
    await tap(button(page.getByRole('list', { name: 'Fixes, best first' }), 'Add to draft').first())
    await expect(button(page, 'Review…')).toBeInViewport({ ratio: 1 })
    await tap(button(page, 'Review…'))
    await tap(button(page, 'Apply to staging'))
    await expect(region(page, 'Rollout complete')).toBeVisible()
    expect(app.read('status.readyReplicas')).toBe(1)
  })

  test('shows the whole of a long user name', async ({ page, serve }) => {
    const user = `https://login.example.com/${'0123456789abcdef'.repeat(5)}#operator`
    const { home } = await serve({})
    await page.goto(home)
    await page.locator('input[name=token]').fill(berthCommand(['token', '--user', user]))
    await page.route('**/k8s/**', () => undefined) // this user has no rights
    await button(page, 'Sign in').tap()
    await button(page, user).tap()
    const name = page.getByRole('menu').getByText(user)
    await expect(name).toBeInViewport({ ratio: 1 })
    expect(await name.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0)
    await page.unrouteAll({ behavior: 'ignoreErrors' })
  })
})

test('no page overflows sideways', async ({ page, staging }) => {
  const long = 'x'.repeat(50)
  const app = deploy(
    staging,
    { affinity: requiring([{ key: `example.com/${long}`, operator: 'NotIn', values: [long] }]) },
    { name: uniqueName(long) },
  )
  const inProduction = (address: string) => `${address}${address.includes('?') ? '&' : '?'}cluster=production`
  for (const address of [
    `/workloads?cluster=staging&selector=!none`,
    app.url(),
    app.url('rollout'),
    ...[
      '/object/apps/v1/Deployment/ml/inference',
      '/object/core/v1/Node/-/gpu-a',
      '/findings',
      '/findings/SingleNode/plan',
      '/whatif',
      '/whatif?action=drain&selector=pool=general&add=general-a:1',
      '/check',
      '/nodes',
    ].map(inProduction),
  ]) {
    await page.goto(address)
    await expectToFitEveryWidth(page)
  }
  await page.getByLabel('Select all on this page').check()
  await expectToFitEveryWidth(page)
  staging.kubectl(['-n', 'shop', 'delete', 'deployment', app.name])
})

test('no form, menu or dialog of the editor overflows sideways', async ({ page, staging }) => {
  await page.goto(deploy(staging, {}).url())
  for (const section of ['Node selector', 'Node affinity', 'Tolerations', 'Pod anti-affinity', 'Topology spread']) {
    const form = await openForm(page, section)
    for (const more of await form.locator('summary').all()) await more.click()
    await expectToFit(page)
    await button(form, section === 'Topology spread' ? 'Add to draft' : 'Cancel').click()
  }
  for (const [opener, shown] of [
    [/^Cluster /, 'production'],
    [/preset/i, 'Add to draft'],
    [/^Copy/, 'Tolerations'],
    [/^Export/, 'kubectl'],
  ] as const) {
    await button(page, opener).click()
    const opened = page.getByRole('dialog').or(page.getByRole('menu'))
    await expect(opened).toContainText(shown)
    await expectToFit(page)
    await page.keyboard.press('Escape')
    await expect(opened).toBeHidden()
  }
})

test('a bulk change, its batch and the Changes page fit a phone', async ({ page, staging }) => {
  await page.goto(deploySeveral(staging, {}, {}).bulkUrl)
  await addToleration(page, 'spot')
  await button(page, 'Make a plan').tap()
  await expect(field(page, 'Why')).toBeVisible()
  await expectToFitEveryWidth(page)
  await expectAccessible(page)
  await planAndApply(page, { Why: 'x'.repeat(200) })
  await expect(region(page, 'Finished')).toBeVisible()
  await expectToFitEveryWidth(page)
  await page.goto('/changes?cluster=staging&batches=true')
  await expect(page.getByRole('blockquote').first()).toBeVisible()
  await expectToFitEveryWidth(page)
})
