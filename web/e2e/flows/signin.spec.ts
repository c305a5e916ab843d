import { berthCommand, freeAddress, ownToken, test } from '../support/berth'
import { addToDraft, button, deploy, field, openForm, region } from '../support/editor'
import { startProvider } from '../support/provider'
import { expect, expectAccessible } from '../support/test'

test.use({ storageState: { cookies: [], origins: [] } })

test('a link signs in once, and leaves no code in the address', async ({ page, serve, refusals }) => {
  refusals.push(401)
  const { link } = await serve({})
  await page.goto(link)
  await expect(page.getByRole('heading', { name: 'Workloads' })).toBeVisible()
  expect(page.url()).not.toContain('#')
  await button(page, '(kubeconfig)').click()
  await expectAccessible(page)
  await page.getByRole('menuitem', { name: 'Sign out' }).click()
  await expect(page.getByRole('heading', { name: 'Sign in to Berth' })).toBeVisible()
  await page.goto(link)
  await expect(page.getByRole('alert')).toContainText('link')
})

test('a password signs in, onto the page that was asked for', async ({ page, serve, refusals }) => {
  refusals.push(401)
  const { home } = await serve({
    users: [{ name: 'shop-developer', passwordHash: berthCommand(['hash-password'], 'correct horse') }],
  })
  await page.goto(`${home}object/apps/v1/Deployment/shop/web/rollout?cluster=staging`)
  await field(page, 'Username').fill('shop-developer')
  await field(page, 'Password').fill('wrong horse')
  await button(page, 'Sign in').click()
  await expect(page.getByRole('alert')).toBeVisible()
  await expectAccessible(page)
  await field(page, 'Password').fill('correct horse')
  await button(page, 'Sign in').click()
  await expect(region(page, 'Rollout')).toBeVisible()
})

test('OIDC signs in, onto the page that was asked for', async ({ page, serve, refusals }) => {
  refusals.push(403)
  const [listen, issuer] = [await freeAddress(), await startProvider('berth', 'ops@example.com')]
  const redirectURL = `http://${listen}/auth/oidc/callback`
  const { home } = await serve({
    listen,
    oidc: { name: 'Example', issuer, clientID: 'berth', clientSecret: 'secret', redirectURL },
  })
  await page.goto(`${home}nodes?cluster=production`)
  await button(page, 'Continue with Example').click()
  await expect(button(page, 'oidc:ops@example.com')).toBeVisible()
  await expect(page).toHaveURL(`${home}nodes?cluster=production`)
  await expect(page.getByText('No access', { exact: true })).toBeVisible()
})

test('a provider that is slow and then fails is waited for and named', async ({ page, serve, refusals }) => {
  refusals.push(503)
  let answer: (status: number) => void = () => undefined
  const status = new Promise<number>((resolve) => (answer = resolve))
  const [listen, issuer] = [await freeAddress(), await startProvider('berth', 'ops@example.com', () => status)]
  const { home } = await serve({
    listen,
    oidc: { issuer, clientID: 'berth', redirectURL: `http://${listen}/auth/oidc/callback` },
  })
  await page.goto(home)
  await button(page, 'Continue with single sign-on').click()
  await expect(page.getByRole('status')).toHaveText('Signing you in…')
  await expectAccessible(page)
  answer(500)
  await expect(page.getByRole('alert')).toContainText('The identity provider failed with the error 500')
  await expect(button(page, 'Continue with single sign-on')).toBeEnabled()
})

test('signing out ends the token, or says that it could not', async ({ page, demo, refusals }) => {
  refusals.push(401, 'ERR_FAILED')
  const statusAfterSignOut = async () => {
    const token = ownToken(demo)
    await page.locator('input[name=token]').fill(token)
    await button(page, 'Sign in').click()
    await button(page, '(kubeconfig)').click()
    await Promise.all([page.waitForEvent('load'), page.getByRole('menuitem', { name: 'Sign out' }).click()])
    await expect(page.getByRole('heading', { name: 'Sign in to Berth' })).toBeVisible()
    return (await page.request.get('/auth/me', { headers: { Authorization: `Bearer ${token}` } })).status()
  }
  await page.goto('/')
  expect(await statusAfterSignOut()).toBe(401)
  await expect(page.getByRole('alert')).toBeHidden()

  await page.route('**/auth/logout', (route) => route.abort())
  expect(await statusAfterSignOut()).toBe(200)
  await expect(page.getByRole('alert')).toContainText('Berth did not confirm it')
})

test('a Kubernetes token signs in to its cluster alone', async ({ page, staging, refusals }) => {
  refusals.push(403)
  await page.goto('/')
  await page.getByText('Cluster token').click()
  await field(page, 'Cluster').fill('staging')
  await field(page, 'Cluster token').fill(staging.kubectl(['-n', 'shop', 'create', 'token', 'default']).trim())
  await button(page, 'Sign in').click()
  await expect(button(page, 'system:serviceaccount:shop:default')).toBeVisible()
  await button(page, /^Cluster /).click()
  await expect(page.getByRole('menuitem')).toHaveText([/^staging/])
})

test('a draft outlasts the end of a session', async ({ page, demo, staging, refusals }) => {
  refusals.push(401)
  const signIn = async () => {
    await page.locator('input[name=token]').fill(` Bearer ${demo.token} `)
    await button(page, 'Sign in').click()
  }
  await page.goto(deploy(staging, {}).url())
  await signIn()
  await addToDraft(await openForm(page, 'Topology spread'))
  await page.evaluate(() => localStorage.setItem('berth.token', 'expired'))
  await page.reload()
  await expect(page.getByText('Your session has ended')).toBeVisible()
  await signIn()
  await expect(region(page, 'Draft')).toContainText('1 edit')
})
