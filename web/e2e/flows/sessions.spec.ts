import type { Page } from '@playwright/test'
import { berthCommand, ownToken, test } from '../support/berth'
import { addToDraft, button, deploy, field, openForm, region, type } from '../support/editor'
import { expect, expectAccessible, signedIn } from '../support/test'

test.use({ storageState: ({ demo }, use) => use(signedIn(demo.url, ownToken(demo))) })

const signInTitle = (page: Page) => page.getByRole('heading', { name: 'Sign in to Berth' })

async function signIn(page: Page, token: string) {
  await page.getByText('Berth token', { exact: true }).first().click()
  await page.locator('input[name=token]').fill(token)
  await button(page, 'Sign in').click()
}

async function signOut(page: Page, user = '(kubeconfig)') {
  await button(page, user).click()
  await page.getByRole('menuitem', { name: 'Sign out' }).click()
}

/** Has Berth refuse the session's token, as it does once that has expired. */
async function expire(page: Page) {
  await page.route('**/get_scheduling/**', (route) => route.fulfill({ status: 401, json: { reason: 'Unauthorized' } }), {
    times: 1,
  })
  await expect(page.getByText('Your session has ended')).toBeVisible()
}

async function draftSpread(page: Page, url: string) {
  await page.goto(url)
  await addToDraft(await openForm(page, 'Topology spread'))
  await expect(region(page, 'Draft')).toContainText('1 edit')
}

/** Notes each text that the page shows from the moment the token next changes, through reloads. */
async function recordFromNextSignIn(page: Page) {
  const record = () => {
    const note = () => {
      if (localStorage.getItem('berth.token') && sessionStorage.changed)
        sessionStorage.seen = [sessionStorage.getItem('seen'), document.querySelector('#root')?.textContent].join('')
    }
    addEventListener('storage', ({ key, newValue }) => {
      if (key === 'berth.token' && newValue) Object.assign(sessionStorage, { changed: true, seen: '' })
      note()
    })
    new MutationObserver(note).observe(document, { subtree: true, childList: true, characterData: true })
  }
  await page.addInitScript(record)
  await page.evaluate(record)
  return () => page.evaluate(() => sessionStorage.seen as string)
}

test('other tabs let go of a user who signs out', async ({ page, context, demo, staging, refusals }) => {
  refusals.push(401, 403)
  const [nodes, other] = [await context.newPage(), await context.newPage()]
  const app = deploy(staging, {})
  await draftSpread(page, app.url())
  await nodes.goto('/nodes?cluster=staging')
  await expect(nodes.getByText('gpu-a')).toBeVisible()
  await other.goto('/')
  await signOut(other)
  await button(other, 'Drop them and sign out').click()
  for (const tab of [page, nodes, other]) await expect(signInTitle(tab)).toBeVisible()
  const seen = [await recordFromNextSignIn(page), await recordFromNextSignIn(nodes)]
  await signIn(other, demo.limitedToken)

  for (const tab of [page, nodes]) await expect(button(tab, 'shop-developer')).toBeVisible()
  for (const texts of seen) expect(await texts()).not.toMatch(/\(kubeconfig\)|gpu-a|in the draft/)
})

test('a link that signs in another user empties every tab at once', async ({ page, context, serve, staging, refusals }) => {
  refusals.push(403, 401)
  const { home, link } = await serve({})
  const app = deploy(staging, {})
  await page.goto(home + app.url().slice(1))
  await signIn(page, berthCommand(['token', '--user', 'shop-developer']))
  await addToDraft(await openForm(page, 'Topology spread'))
  const seen = await recordFromNextSignIn(page)
  const other = await context.newPage()
  await other.goto(link)

  for (const tab of [page, other]) await expect(button(tab, '(kubeconfig)')).toBeVisible()
  await expect(region(page, 'Topology spread')).toBeVisible()
  expect(await seen()).toContain('(kubeconfig)')
  expect(await seen()).not.toMatch(/shop-developer|in the draft|Tries to spread/)
})

test('what an expired session leaves comes back for its user, and for nobody else', async ({ page, demo, staging, refusals }) => {
  refusals.push(401, 403)
  const app = deploy(staging, { nodeSelector: { pool: 'general' } })
  await page.goto(app.url())
  await button(page, 'Copy these rules to…').click()
  await button(page, 'Choose the workloads…').click()
  const copied = page.getByRole('listitem').filter({ hasText: 'pool is general' })
  await expect(copied).toBeVisible()
  const bulk = page.url()
  await draftSpread(page, app.url())
  await type(await openForm(page, 'Tolerations'), 'Taint key', 'half-typed')
  await expire(page)

  await signIn(page, ownToken(demo, '--user', 'shop-developer'))
  await expect(button(page, 'shop-developer')).toBeVisible()
  await expect(button(page, 'Add to Tolerations')).toBeEnabled()
  await expect(region(page, 'Draft')).toBeHidden()
  await page.goto(bulk)
  await expect(button(page, 'Use a preset…')).toBeVisible()
  await expect(copied).toBeHidden()
  await page.goto(app.url())
  await signOut(page, 'shop-developer')

  await signIn(page, demo.token)
  await expect(button(page, '(kubeconfig)')).toBeVisible()
  await page.goto(bulk)
  await expect(copied).toBeVisible()
  await page.goto(app.url())
  await expect(region(page, 'Draft')).toContainText('1 edit')
  await expect(field(page, 'Taint key')).toHaveValue('half-typed')
})

test('one name in two clusters is two users', async ({ page, staging, production, refusals }) => {
  refusals.push(403)
  const signInTo = async (cluster: typeof staging) => {
    const token = cluster.kubectl(['-n', 'shop', 'create', 'token', 'default']).trim()
    const reply = await page.request.post('/auth/login', { data: { cluster: cluster.name, token } })
    const { data } = (await reply.json()) as { data: { token: string } }
    await page.evaluate((token) => localStorage.setItem('berth.token', token), data.token)
    await page.goto(`/bulk?cluster=${cluster.name}`)
    await expect(button(page, 'Use a preset…')).toBeVisible()
  }
  const drafted = page.getByRole('listitem').filter({ hasText: 'spread' })
  await page.goto('/')
  await signInTo(staging)
  await button(page, 'Use a preset…').click()
  await page.getByRole('dialog').getByLabel('Spread across zones (soft)').check()
  await page.getByRole('dialog').locator('button[type=submit]').click()
  await expect(page.getByRole('dialog')).toBeHidden()
  await expect(drafted).toBeVisible()
  await signInTo(production)
  await expect(drafted).toBeHidden()
  await signInTo(staging)
  await expect(drafted).toBeVisible()
})

test('an open form outlasts a change of tab or language, a reload and an expiry', async ({ page, demo, staging, refusals }) => {
  refusals.push(401)
  const app = deploy(staging, {})
  await page.goto(app.url())
  await type(await openForm(page, 'Node affinity'), 'Node label', 'pool')
  await field(page, 'Values').fill('gener')

  await page.getByRole('link', { name: 'Rollout' }).click()
  await expect(field(page, 'Extra pods')).toBeDisabled()
  await expectAccessible(page)
  await page.getByRole('link', { name: 'Go back to it' }).click()
  await expect(field(page, 'Node label')).toHaveValue('pool')
  await button(page, '中文').click()
  await expect(field(page, '节点标签')).toHaveValue('pool')
  await button(page, 'English').click()
  await expect(field(page, 'Node label')).toHaveValue('pool')
  await page.reload()
  await expect(field(page, 'Node label')).toHaveValue('pool')
  await expire(page)
  await signIn(page, demo.token)
  await addToDraft(page.getByRole('form'))
  await expect(page.getByRole('group', { name: 'Must run on nodes where pool is gener' })).toBeVisible()
})

test('signing out asks before it drops the drafts of any tab', async ({ page, context, demo, staging, refusals }) => {
  refusals.push(401)
  const [here, there, gone] = [deploy(staging, {}), deploy(staging, {}), deploy(staging, {})]
  const [other, closed] = [await context.newPage(), await context.newPage()]
  await draftSpread(other, there.url())
  await other.reload()
  await expect(region(other, 'Draft')).toBeVisible()
  await draftSpread(closed, gone.url())
  await closed.close({ runBeforeUnload: true })
  await page.goto(here.url())
  await openForm(page, 'Tolerations')

  await signOut(page)
  const listed = page.getByRole('dialog').getByRole('listitem')
  await expect(listed).toHaveText([`deployment shop/${here.name} in staging`, new RegExp(`${there.name}.*In another tab`)])
  await expectAccessible(page)
  await button(page, 'Stay signed in').click()
  await expect(page.getByRole('form')).toBeVisible()
  await expect(region(other, 'Draft')).toBeVisible()

  await signOut(page)
  await button(page, 'Drop them and sign out').click()
  for (const tab of [page, other]) await expect(tab).toHaveURL('/')
  await signIn(page, demo.token)
  await expect(button(other, '(kubeconfig)')).toBeVisible()
  for (const [tab, app] of [
    [page, here],
    [other, there],
  ] as const) {
    await tab.goto(app.url())
    await expect(button(tab, 'Add to Tolerations')).toBeEnabled()
    await expect(region(tab, 'Draft')).toBeHidden()
  }
})

test('a refused sign-in leaves a valid session alone', async ({ page, context, serve, refusals }) => {
  refusals.push(400, 401, 404, 422)
  const { home, link } = await serve({})
  const other = await context.newPage()
  await other.goto(link)
  await expect(button(other, '(kubeconfig)')).toBeVisible()
  for (const arrival of [link, `${home}#link=wrong`, `${home}#code=wrong&state=wrong`, `${home}#error=denied`]) {
    await page.goto('about:blank')
    await page.goto(arrival)
    await expect(page.getByRole('alert')).toContainText('You are still signed in as before')
    for (const tab of [page, other]) await expect(button(tab, '(kubeconfig)')).toBeVisible()
  }
})

test('keeps drafts in its present format, and gives one with no owner to nobody', async ({ page, staging }) => {
  const app = deploy(staging, {})
  const key = `draft.["staging","apps","deployment","shop","${app.name}"]`
  const draft = (key: string) =>
    JSON.stringify({ edits: [{ verb: 'add', section: 'tolerations', rule: { key, operator: 'Exists' } }] })
  await page.goto(app.url())
  await page.evaluate((slots) => void Object.assign(sessionStorage, slots), {
    [`berth.v1.${key}`]: draft('unowned'),
    [`berth.v2.["",""].${key}`]: draft('owned'),
  })
  await page.reload()
  await expect(region(page, 'Tolerations').locator('code')).toHaveText(['owned'])
})
