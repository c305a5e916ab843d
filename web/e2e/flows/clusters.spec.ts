import { freeAddress, test } from '../support/berth'
import { addToDraft, apply, button, deploy, field, openForm } from '../support/editor'
import { expect, expectAccessible } from '../support/test'

interface Kubeconfig {
  clusters: object[]
  contexts: { name: string; context: object }[]
}

test('reaches clusters with awkward names under a base path, and shows one that is down', async ({
  page,
  serve,
  staging,
  production,
  refusals,
}) => {
  refusals.push(503)
  const kubeconfig = JSON.parse(staging.kubectl(['config', 'view', '--raw', '-o', 'json'])) as Kubeconfig
  const named = {
    'arn:aws:eks:eu-north-1:000000000000:cluster/shop': staging,
    'eu/shop': production,
    'eu%2Fshop': staging,
    'ops@lab #2+': production,
  }
  const contextOf = (name: string) => kubeconfig.contexts.find((context) => context.name === name)?.context
  const { link } = await serve(
    { basePath: '/ops/berth' },
    {
      ...kubeconfig,
      clusters: [...kubeconfig.clusters, { name: 'dead', cluster: { server: `https://${await freeAddress()}` } }],
      contexts: [
        ...Object.entries(named).map(([name, cluster]) => ({ name, context: contextOf(cluster.name) })),
        { name: 'dead', context: { ...contextOf('staging'), cluster: 'dead' } },
      ],
    },
  )
  const switchTo = async (name: string) => {
    await button(page, /^Cluster /).click()
    await page
      .getByRole('menuitem')
      .filter({ has: page.getByText(name, { exact: true }) })
      .click()
  }
  await page.goto(link)
  for (const [name, cluster] of Object.entries(named)) {
    const app = deploy(cluster, {})
    await switchTo(name)
    await field(page, 'Search by name').fill(app.name)
    await expect(page.getByRole('row')).toHaveCount(2)
    await page.reload()
    await page.getByRole('link', { name: app.name }).click()
    await page.reload()
    await expect(button(page, /^Cluster /)).toHaveText(name)
    await addToDraft(await openForm(page, 'Topology spread'))
    await apply(page)
    expect(app.pod('topologySpreadConstraints')).toHaveLength(1)
  }

  await switchTo('dead')
  await expect(page.getByText('The cluster does not answer')).toBeVisible()
  await button(page, /^Cluster /).click()
  await expect(page.getByRole('menuitem', { name: 'Down dead' })).toBeVisible()
  await expectAccessible(page)
})
