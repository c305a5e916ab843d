import { berthCommand, test } from '../support/berth'
import { button, choose, deploy, field, region, type, uniqueName } from '../support/editor'
import { group } from '../support/forecast'
import { expect, expectAccessible } from '../support/test'
import { answer, cells, counts, headline, inAddress, nodeMap, pageWidth, question, row, rows } from '../support/whatif'

const home = '/whatif?cluster=production'
const zoneB = 'topology.kubernetes.io/zone=eu-west-1b'

test('opens on the zones, and leads from one to a drafted fix', async ({ page }) => {
  await page.goto('/workloads?cluster=production')
  await page.getByRole('link', { name: 'What if' }).click()
  await expect(cells(page)).toHaveCount(3)
  await expectAccessible(page)
  await cells(page).filter({ hasText: 'eu-west-1b' }).filter({ hasText: 'Down' }).click()
  expect(inAddress(page, 'selector')).toBe(zoneB)
  await page.reload()
  await expect(rows(page).first()).toContainText('Down')
  await expect(row(page, 'recommendations').getByRole('cell')).toHaveText([/^Down/, '3', '0', '0'])
  await expect(row(page, 'postgres').getByRole('cell')).toHaveText([/^Degraded/, '3', '2', '2'])
  await expect(answer(page).getByRole('heading', { name: 'Assumptions' })).toBeVisible()
  await expect(nodeMap(page).getByRole('status')).toContainText(/Gets pods [1-9].*Lost 4/)
  await expectAccessible(page)

  await button(row(page, 'recommendations'), 'Draft the fix').first().click()
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('recommendations')
  await expect(region(page, 'Draft')).toBeVisible()
  await page.goBack()
  await page.goBack()
  await choose(question(page), 'Together or in turn', 'Each pool in turn')
  await expect(cells(page)).toHaveCount(5)
})

test('picks nodes and groups on the map, and shows where pods move to', async ({ page }) => {
  await page.goto(home)
  await button(nodeMap(page), /^general-a/).press('Enter')
  await expect(row(page, 'reviews').getByRole('cell')).toHaveText([/^Outage, then recovers.*Likely to move to/, '3', '0', '3'])
  const [node = ''] = (await row(page, 'reviews').getByRole('code').last().innerText()).split(' ')
  await expect(button(nodeMap(page), `${node}: Gets pods`)).toBeVisible()
  await button(nodeMap(page), /^general-a/).press('Enter')
  await expect(cells(page)).toHaveCount(3)

  await button(nodeMap(page), 'eu-west-1b').click()
  await button(nodeMap(page), 'eu-west-1c').click()
  expect(inAddress(page, 'selector')).toBe('topology.kubernetes.io/zone in (eu-west-1b,eu-west-1c)')
  await expect(button(nodeMap(page), /: Lost$/)).toHaveCount(7)
  await button(nodeMap(page), 'eu-west-1b').click()
  await button(nodeMap(page), 'spot-c: Lost').click()
  expect([inAddress(page, 'selector'), inAddress(page, 'nodes')]).toEqual([null, 'general-c,storage-c'])
  await expect(row(page, 'prometheus')).toContainText('Down')
})

test('suggests labels, and shows no answer for a question that is wrong', async ({ page, refusals }) => {
  refusals.push(400, 404, 422)
  await page.goto(home)
  const selector = field(page, 'Nodes by label')
  await selector.pressSequentially('pool=gpu,1b')
  await page.getByRole('option', { name: `pool=gpu,${zoneB}` }).click()
  await expect(nodeMap(page).getByRole('status')).toContainText('Lost 1')
  for (const [wrong, refusal] of [
    ['pool=gpuu', /pool=gpu\b/],
    ['pool in (gpu', /./],
  ] as const) {
    await type(question(page), 'Nodes by label', wrong)
    await expect(selector).toHaveAccessibleDescription(refusal)
    await expect(answer(page)).toContainText('No answer')
    await expect(headline(page).or(counts(page)).or(rows(page))).toHaveCount(0)
    await expect(button(nodeMap(page), ': Not picked')).toHaveCount(12)
  }
  for (const [query, name] of [
    ['nodes=general-z', 'Nodes by name'],
    ['each=poool', 'Together or in turn'],
    ['nodes=spot-a&add=:1,spot-z:1', 'Like the node'],
    ['nodes=spot-a&add=spot-b:x', 'Nodes to add'],
  ] as const) {
    await page.goto(`${home}&${query}`)
    await expect(answer(page)).toContainText('No answer')
    await expect(field(page, name).last()).toHaveAccessibleDescription(/./)
  }
})

test('drains a node from its page, and ends with the command', async ({ page, context }) => {
  await context.grantPermissions(['clipboard-read', 'clipboard-write'])
  await page.goto('/object/core/v1/Node/-/storage-a?cluster=production')
  await page.getByRole('link', { name: 'What if it is drained?' }).click()
  await expect(row(page, 'rabbitmq')).toContainText(/^Blocked.*budget/i)
  const command = group(answer(page), 'The command that was simulated')
  await expect(command).toContainText(/kubectl .*drain .*storage-a/)
  await button(answer(page), 'Copy').click()
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe((await command.innerText()).trim())
  await question(page).getByText('Lost').click()
  await expect(row(page, 'rabbitmq')).not.toContainText('Blocked')
  await expect(command).toBeHidden()
})

test('does not call a drain safe whose pods return to the node', async ({ page, staging }) => {
  // A node of its own, since other tests leave pods on the rest.
  const node = uniqueName('node')
  const status = { allocatable: { cpu: '1', memory: '1Gi', pods: '10' }, conditions: [{ type: 'Ready', status: 'True' }] }
  const spec = { taints: [{ key: node, effect: 'NoSchedule' }] }
  staging.create({ apiVersion: 'v1', kind: 'Node', metadata: { name: node, labels: { pool: node } }, spec, status })
  const { name } = deploy(staging, { nodeSelector: { pool: node }, tolerations: [{ operator: 'Exists' }] }, { replicas: 2 })
  staging.kubectl(['-n', 'shop', 'create', 'pdb', name, `--selector=app=${name}`, '--max-unavailable=1'])
  await expect.poll(() => staging.read('shop', `pdb/${name}`, 'status.currentHealthy')).toBe(2)
  await page.goto(`/whatif?cluster=staging&action=drain&selector=pool=${node}&each=pool`)
  await expect(counts(page)).toContainText('1 Pods return')
  await cells(page).filter({ hasText: 'Pods return' }).click()
  await expect(row(page, name)).toContainText(/^Pods return.*tolerates the cordon/)
  staging.kubectl(['-n', 'shop', 'delete', `deployment/${name}`, `pdb/${name}`])
  staging.kubectl(['delete', 'node', node])
})

test('adds nodes like one that exists', async ({ page }) => {
  await page.goto(`${home}&nodes=gpu-a`)
  await expect(row(page, 'embeddings')).toContainText(/^(Degraded|Depends)/)
  await button(page, 'Add nodes first').click()
  await field(page, 'Nodes to add').fill('2')
  await choose(question(page), 'Like the node', 'gpu-b')
  await expect(row(page, 'embeddings')).toContainText(/^Recovers.*gpu-b\+\d/)
  await expect(nodeMap(page)).toContainText(/On the added nodes.*gpu-b\+1/)
  expect(inAddress(page, 'add')).toBe('gpu-b:2')
  await button(page, 'Do not add these').click()
  await expect(row(page, 'embeddings')).toContainText(/^(Degraded|Depends)/)
})

test('says that the cluster has changed, and asks again only when told to', async ({ page, staging }) => {
  let asked = 0
  page.on('request', (request) => (asked += Number(request.method() === 'POST' && request.url().includes('/whatif'))))
  await page.goto('/whatif?cluster=staging&nodes=storage-c')
  await expect(headline(page)).toBeVisible()
  const app = deploy(staging, { nodeSelector: { 'kubernetes.io/hostname': 'storage-c' } })
  await expect.poll(() => app.read('status.readyReplicas')).toBe(1)
  await expect(answer(page)).toContainText('The cluster has changed since')
  expect(asked).toBe(1)
  await button(page, 'Ask again').click()
  await expect(row(page, app.name)).toContainText('Down')
})

test('counts the workloads that the user may not list, and names none', async ({ page, production, serve, refusals }) => {
  refusals.push(403)
  const user = uniqueName('viewer')
  const { home: berth } = await serve({})
  const token = berthCommand(['token', '--user', user])
  await page.addInitScript((value) => localStorage.setItem('berth.token', value), token)
  production.kubectl(['create', 'clusterrole', user, '--verb=list', '--resource=nodes'])
  production.kubectl(['create', 'clusterrolebinding', user, `--clusterrole=${user}`, `--user=${user}`])
  production.kubectl(['-n', 'shop', 'create', 'rolebinding', user, '--clusterrole=view', `--user=${user}`])
  await page.goto(new URL(`${home}&selector=${zoneB}`, berth).href)
  await expect(row(page, 'recommendations')).toBeVisible()
  await expect(answer(page)).toContainText(/\d+ workloads that you may not list are counted/)
  await expect(answer(page)).not.toContainText('postgres')
})

test('fits a phone, in Chinese and in the dark', async ({ page }) => {
  await page.goto(home)
  await button(page, 'Use the dark theme').click()
  await button(page, '中文').click()
  await page.setViewportSize({ width: 360, height: 700 })
  for (const query of ['', `&action=drain&selector=${zoneB}&add=general-a:1`]) {
    await page.goto(home + query)
    await expect(page.getByRole('group', { name: '概要' })).toContainText(/\p{Script=Han}/u)
    await expect(page.locator('[aria-busy]')).toHaveCount(0)
    await expectAccessible(page)
    expect(await pageWidth(page)).toBeLessThanOrEqual(360)
  }
})
