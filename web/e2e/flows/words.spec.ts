import type { Page } from '@playwright/test'
import { addToleration } from '../support/bulk'
import { apply, button, deploy, field, region, requiring, uniqueName } from '../support/editor'
import { expect, signedIn, test } from '../support/test'
import type { Cluster } from '../support/world'

const group = (page: Page, name: string) => page.getByRole('group', { name, exact: true })

function create(cluster: Cluster, kind: string, spec: object = {}) {
  const name = uniqueName('app')
  const template = { metadata: { labels: { app: name } }, spec: { containers: [{ name: 'main', image: 'main' }] } }
  const metadata = { name, namespace: 'shop' }
  cluster.create({ apiVersion: 'apps/v1', kind, metadata, spec: { selector: { matchLabels: { app: name } }, template, ...spec } })
  return { name, url: (tab: string) => `/object/apps/v1/${kind}/shop/${name}/${tab}?cluster=${cluster.name}` }
}

test('says what empty values mean, and titles a history in both languages', async ({ page, staging }) => {
  const app = deploy(
    staging,
    { nodeSelector: { disk: '' }, tolerations: [{ key: 'spot', effect: 'NoSchedule' }] },
    { replicas: 0 },
  )
  await page.goto(app.url())
  await expect(region(page, 'Node selector')).toContainText('disk is set and empty')
  await button(page, 'Remove: Tolerates the taint spot:NoSchedule (only with no value)').click()
  await apply(page)
  await page.goto(app.url('history'))
  await expect(page.getByRole('article', { name: 'Remove the toleration of spot:NoSchedule' })).toBeVisible()
  await button(page, '中文').click()
  const title = page.getByRole('article', { name: '删除对 spot:NoSchedule 的容忍' })
  await expect(title).toBeVisible()
  await page.goto(`/changes?cluster=staging&q=${encodeURIComponent('删除对 spot')}`)
  await expect(title.filter({ hasText: app.name })).toBeVisible()
})

test('the form for a term names that term', async ({ page, staging }) => {
  const pool = (name: string) => [{ key: 'pool', operator: 'In', values: [name] }]
  await page.goto(deploy(staging, { affinity: requiring(pool('general'), pool('storage')) }, { replicas: 0 }).url())
  for (const term of ['Term 1', 'Term 2']) {
    await button(group(page, term), 'And…').click()
    await expect(group(page, term).getByRole('form')).toContainText(`One more condition for ${term}`)
    await button(page, 'Cancel').click()
  }
  await button(page, 'Or another term…').click()
  await expect(page.getByRole('form')).toContainText('The first condition of a new Term 3')
})

test('offers only the presets that a workload can take', async ({ page, staging }) => {
  await page.goto(create(staging, 'StatefulSet', { replicas: 0 }).url('rules'))
  await button(page, 'Use a preset…').click()
  await expect(page.getByRole('radio', { name: 'Run on a pool' })).toBeVisible()
  await expect(page.getByRole('radio', { name: 'No-downtime rollout' })).toBeHidden()
})

test('of a DaemonSet’s two limits, the one typed last holds', async ({ page, staging, refusals }) => {
  refusals.push(404, 422)
  const [down, extra] = ['Pods that may be down', 'Extra pods']
  const { name, url } = create(staging, 'DaemonSet')
  try {
    await expect.poll(() => staging.read('shop', `daemonset/${name}`, 'status.desiredNumberScheduled')).toBeGreaterThan(0)
    const nodes = Number(staging.read('shop', `daemonset/${name}`, 'status.desiredNumberScheduled'))
    await page.goto(url('rollout'))
    await expect(group(page, extra)).toContainText(`raising this sets “${down}” to 0`)
    await field(page, extra).fill('50')
    await expect(field(page, down)).toHaveValue('0')
    await expect(region(page, 'Rollout').getByText(`${nodes} extra`, { exact: true })).toBeVisible()

    await field(page, extra).fill('many')
    await expect(region(page, 'Rollout')).toContainText('There are no figures')
    await expect(region(page, 'Rollout')).not.toContainText('serving')

    await field(page, extra).fill('2')
    await expect(region(page, 'Rollout')).toContainText('2 extra')
    await field(page, down).fill('1')
    await expect(field(page, extra)).toHaveValue('0')
    await expect(field(page, down)).toHaveValue('1')
  } finally {
    staging.kubectl(['-n', 'shop', 'delete', 'daemonset', name])
  }
  await expect(page.getByText('Not found', { exact: true })).toBeVisible()
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(name)
})

test('a plan’s refusal names what is on the page', async ({ page, staging, refusals }) => {
  refusals.push(422)
  const app = deploy(staging, {}, { replicas: 0, labels: { words: 'yes' } })
  await page.goto(`/bulk?cluster=staging&ns=shop&q=${app.name}`)
  await addToleration(page, 'not a key')
  await button(page, 'Make a plan').click()
  await expect(page.getByText(/Key: "not a key" is not a valid key/).first()).toBeVisible()
})

test.describe('with rights in one namespace', () => {
  test.use({ storageState: ({ demo }, use) => use(signedIn(demo.url, demo.limitedToken)) })

  test('a page names no parameter, and the API does', async ({ page, demo, refusals }) => {
    refusals.push(403)
    await page.goto('/workloads?cluster=staging&ns=data')
    await expect(page.getByText('if you have rights in one namespace, enter its name')).toBeVisible()
    const headers = { Authorization: `Bearer ${demo.limitedToken}` }
    expect(await (await page.request.get('/k8s/cluster/staging/workloads?ns=data', { headers })).text()).toContain(
      'name it with ns',
    )
  })
})
