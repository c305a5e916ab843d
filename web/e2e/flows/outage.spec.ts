import type { Route } from '@playwright/test'
import { addToDraft, apply, button, deploy, field, openForm, region } from '../support/editor'
import { group, placement } from '../support/forecast'
import { outageNotice, test } from '../support/relay'
import { expect, expectAccessible } from '../support/test'

const badGateway = (route: Route) => route.fulfill({ status: 502, body: 'no healthy upstream' })

test('Nodes marks its rows as old while Berth is out of reach, and then catches up', async ({ page, berth, staging }) => {
  await page.clock.install()
  await page.goto(`${berth.url}/nodes?cluster=staging&q=spot-a`)
  const row = page.getByRole('row', { name: 'spot-a' })
  await expect(row).toContainText('Ready')
  berth.cut()
  await page.clock.fastForward(10_000)
  await expect(outageNotice(page)).toBeVisible()
  await expect(row).toContainText('Unknown')
  await expect(row).not.toContainText('Ready')
  await expectAccessible(page)

  staging.kubectl(['cordon', 'spot-a'])
  berth.restore()
  await expect(row).toContainText('ReadyCordoned')
  await expect(outageNotice(page)).toBeHidden()
  staging.kubectl(['uncordon', 'spot-a'])
})

test('the table and its pickers fill once the cluster answers', async ({ page, serve, relayTo, staging, refusals }) => {
  refusals.push(503)
  const kubeconfig = JSON.parse(staging.kubectl(['config', 'view', '--raw', '--minify', '-o', 'json'])) as {
    clusters: [{ cluster: { server: string } }]
  }
  const [{ cluster }] = kubeconfig.clusters
  const apiServer = await relayTo(cluster.server)
  cluster.server = apiServer.url
  apiServer.cut()
  await page.goto((await serve({}, kubeconfig)).link)
  await expect(outageNotice(page)).toBeVisible()

  apiServer.restore()
  await expect(page.getByRole('row', { name: 'Deployment' }).first()).toBeVisible()
  await expect(outageNotice(page)).toBeHidden()
  for (const [picker, option] of [
    ['Kind', 'StatefulSet'],
    ['Namespace', 'shop'],
  ] as const) {
    await field(page, picker).click()
    await page.getByRole('option', { name: option, exact: true }).click()
  }
})

test('a failed preview leaves the draft open, and Review recovers', async ({ page, staging, refusals }) => {
  refusals.push(502)
  const app = deploy(staging, {})
  await page.goto(app.url())
  await expect(group(placement(page), 'Summary')).toBeVisible()
  await page.route('**/preview_scheduling/**', badGateway)
  await addToDraft(await openForm(page, 'Topology spread'))
  await expect(region(page, 'Draft')).toContainText('Not checked yet')
  await expect(page.getByText('This forecast is old')).toBeVisible()
  await expect(button(page, 'Add to Tolerations')).toBeEnabled()

  await button(page, 'Review…').click()
  const dialog = page.getByRole('dialog')
  await expect(outageNotice(dialog)).toBeVisible()
  await expect(button(dialog, 'Apply to staging')).toBeDisabled()
  await expectAccessible(page)
  await page.unroute('**/preview_scheduling/**')
  await expect(button(dialog, 'Apply to staging')).toBeEnabled()
  await expect(page.getByText('This forecast is old')).toBeHidden()
  await apply(page, dialog)
  expect(app.pod('topologySpreadConstraints')).toHaveLength(1)
})

test('a page that was first opened in an outage appears when that is over', async ({ page, berth }) => {
  await page.goto(`${berth.url}/workloads?cluster=staging&ns=ml`)
  await expect(page.getByRole('row', { name: 'trainer' })).toBeVisible()
  page.removeAllListeners('console') // React logs the script that it could not load
  berth.cut()
  await page.getByRole('link', { name: 'Nodes', exact: true }).click()
  await expect(page.getByText('This page could not be shown')).toBeVisible()
  await expect(button(page, 'Reload')).toBeHidden()
  berth.restore()
  await expect(page.getByRole('row', { name: 'spot-a' })).toBeVisible()
})
