import type { Locator, Page } from '@playwright/test'
import {
  addToDraft,
  apply,
  button,
  choose,
  deploy,
  exists,
  field,
  openForm,
  region,
  requiring,
  review,
  type,
} from '../support/editor'
import { expect, expectAccessible, test } from '../support/test'

// A preview that is on its way when kubectl writes may name a row that is gone.
test.beforeEach(({ refusals }) => void refusals.push(404))

const is = (key: string, value: string) => ({ key, operator: 'In', values: [value] })
const [general, storage, spot, zoneA] = [is('pool', 'general'), is('pool', 'storage'), is('pool', 'spot'), is('zone', 'a')]
const taint = (key: string, value: string) => ({ key, operator: 'Equal', value, effect: 'NoSchedule' })
const inPod = (spec: object) => ({ spec: { template: { spec } } })
const group = (within: Page | Locator, name: string) => within.getByRole('group', { name, exact: true })
const moved = (within: Page | Locator) => within.getByText('These rules have changed since')

async function fillIn(page: Page, { key, values: [value = ''] }: typeof general) {
  const form = page.getByRole('form')
  await type(form, 'Node label', key)
  await type(form, 'Values', value)
  await addToDraft(form)
}

async function draftOr(page: Page, rule: typeof general) {
  await button(page, 'Or another term…').click()
  await fillIn(page, rule)
}

async function draftAnd(page: Page, term: string, rule: typeof general) {
  await button(group(page, term), 'And…').click()
  await expect(group(page, term).getByRole('form')).toBeVisible()
  await fillIn(page, rule)
}

async function draftValue(page: Page, key: string, value: string) {
  await button(page, `Edit: Tolerates the taint ${key}=`).click()
  await type(page.getByRole('form'), 'Value', value)
  await addToDraft(page.getByRole('form'))
}

test('a drafted OR stays an OR when kubectl appends a term', async ({ page, staging }) => {
  const app = deploy(staging, { affinity: requiring([general]) })
  await page.goto(app.url())
  await draftOr(page, zoneA)
  app.patch(inPod({ affinity: requiring([general], [storage]) }))

  await expect(moved(page)).toBeVisible()
  await expect(group(page, 'Term 2').locator('code')).toHaveText(['pool', 'storage'])
  const dialog = await review(page)
  await expect(group(dialog, 'Node affinity')).toContainText(/general.*OR.*storage.*OR.*zone is a/)
  await apply(page, dialog)
  expect(app.pod('affinity')).toEqual(requiring([general], [storage], [zoneA]))
})

test('a drafted AND stays in its term when kubectl removes another', async ({ page, staging }) => {
  const app = deploy(staging, { affinity: requiring([general], [storage], [spot]) })
  await page.goto(app.url())
  await draftAnd(page, 'Term 2', zoneA)
  app.patch(inPod({ affinity: requiring([storage], [spot]) }))

  await expect(group(page, 'Term 1').locator('code')).toHaveText(['pool', 'storage', 'zone', 'a'])
  await apply(page)
  expect(app.pod('affinity')).toEqual(requiring([storage, zoneA], [spot]))
})

test('an open form stays with its term when kubectl puts another before it', async ({ page, staging }) => {
  const app = deploy(staging, { affinity: requiring([general], [storage]) })
  await page.goto(app.url())
  await button(group(page, 'Term 1'), 'And…').click()
  await expect(group(page, 'Term 1').getByRole('form')).toBeVisible()
  app.patch(inPod({ affinity: requiring([spot], [general], [storage]) }))

  await expect(group(page, 'Term 2').getByRole('form')).toBeVisible()
  await expectAccessible(page)
  await fillIn(page, zoneA)
  await apply(page)
  expect(app.pod('affinity')).toEqual(requiring([spot], [general, zoneA], [storage]))
})

test('a drafted AND conflicts when kubectl removes its term', async ({ page, staging }) => {
  const app = deploy(staging, { affinity: requiring([general], [storage]) })
  await page.goto(app.url())
  await draftAnd(page, 'Term 2', zoneA)
  app.patch(inPod({ affinity: requiring([general]) }))

  await expect(group(page, 'In the cluster now')).toContainText('No such rule')
  await expect(group(page, 'In your draft')).toContainText(/storage.*AND.*zone is a/)
  await button(page, 'Keep mine').click()
  await apply(page)
  expect(app.pod('affinity')).toEqual(requiring([general], [storage, zoneA]))
})

test('dropping the first of three drafted terms in Review leaves the others as typed', async ({ page, staging }) => {
  const app = deploy(staging, { affinity: requiring([general]) })
  await page.goto(app.url())
  for (const rule of [storage, spot, zoneA]) await draftOr(page, rule)
  await draftAnd(page, 'Term 3', is('disk', 'ssd'))
  const dialog = await review(page)
  await button(dialog, 'Drop this edit: Must run on nodes where pool is storage').click()

  await expect(group(dialog, 'Term 2').locator('code')).toHaveText(['pool', 'spot', 'disk', 'ssd'])
  await apply(page, dialog)
  expect(app.pod('affinity')).toEqual(requiring([general], [spot, is('disk', 'ssd')], [zoneA]))
})

for (const [choice, kept] of [
  ['Keep mine', 'mine'],
  ['Keep the cluster’s', 'theirs'],
] as const) {
  test(`shows both versions of a row that kubectl changed too, and obeys “${choice}”`, async ({ page, staging }) => {
    const app = deploy(staging, { tolerations: [taint('gpu', 'old'), taint('disk', 'old')] })
    await page.goto(app.url())
    await draftValue(page, 'gpu', 'mine')
    await draftValue(page, 'disk', 'mine')
    app.patch(inPod({ tolerations: [taint('gpu', 'theirs'), taint('disk', 'old'), taint('added', 'theirs')] }))

    await expect(group(page, 'Before')).toContainText('Tolerates the taint gpu=old')
    await expect(group(page, 'In the cluster now')).toContainText('Tolerates the taint gpu=theirs')
    await expect(group(page, 'In your draft')).toContainText('Tolerates the taint gpu=mine')
    await expect(region(page, 'Tolerations')).toContainText(/gpu=theirs.*disk=mine.*added=theirs/)
    await expect(page.getByRole('alert')).toHaveCount(1)
    await expect(button(page, 'Review…')).toBeDisabled()
    await expectAccessible(page)
    await page.reload()
    await button(page, choice).click()
    await apply(page)
    expect(app.pod('tolerations')).toEqual([taint('gpu', kept), taint('disk', 'mine'), taint('added', 'theirs')])
  })
}

test('takes a choice for each conflict that Apply runs into', async ({ page, staging, refusals }) => {
  refusals.push(409)
  const app = deploy(staging, { tolerations: [taint('gpu', 'old'), taint('disk', 'old')] })
  await page.route('**/events', () => undefined)
  await page.goto(app.url())
  await draftValue(page, 'gpu', 'mine')
  await draftValue(page, 'disk', 'mine')
  const dialog = await review(page)
  app.patch(inPod({ tolerations: [taint('gpu', 'theirs'), taint('disk', 'theirs')] }))
  await button(dialog, 'Apply to staging').click()

  const conflicts = group(dialog, 'Conflict in Tolerations')
  await expect(conflicts).toHaveCount(2)
  await expectAccessible(page)
  await button(conflicts.filter({ hasText: 'gpu=' }), 'Keep the cluster’s').click()
  await expect(conflicts).toHaveCount(1)
  await expect(button(dialog, 'Apply to staging')).toBeDisabled()
  await button(conflicts, 'Keep mine').click()
  await apply(page, dialog)
  expect(app.pod('tolerations')).toEqual([taint('gpu', 'theirs'), taint('disk', 'mine')])
})

test('a row that kubectl changes under its open form conflicts', async ({ page, staging }) => {
  const app = deploy(staging, { tolerations: [taint('gpu', 'old')] })
  await page.goto(app.url())
  await button(page, 'Edit: Tolerates the taint gpu=').click()
  await type(page.getByRole('form'), 'Value', 'mine')
  app.patch(inPod({ tolerations: [taint('gpu', 'theirs')] }))
  await expect(region(page, 'Tolerations')).toContainText('gpu=theirs')
  await addToDraft(page.getByRole('form'))

  await expect(group(page, 'In your draft')).toContainText('gpu=mine')
  await button(page, 'Keep the cluster’s').click()
  await expect(region(page, 'Draft')).toBeHidden()
  await expect(page.getByText('holds every edit')).toBeHidden()
})

test('a draft that kubectl has carried out goes, and says so', async ({ page, staging }) => {
  const app = deploy(staging, { tolerations: [taint('gpu', 'old')] })
  await page.goto(app.url())
  await draftValue(page, 'gpu', 'new')
  app.patch(inPod({ tolerations: [taint('gpu', 'new')] }))
  await expect(page.getByText('now holds every edit of your draft')).toBeVisible()
  await expect(region(page, 'Draft')).toBeHidden()
})

test('a row’s new weight is that of its whole term', async ({ page, staging }) => {
  const preferring = (weight: number) => ({
    nodeAffinity: {
      preferredDuringSchedulingIgnoredDuringExecution: [{ weight, preference: { matchExpressions: [general, zoneA] } }],
    },
  })
  const app = deploy(staging, { affinity: preferring(50) })
  await page.goto(app.url())
  await button(page, 'Edit: Prefers nodes where zone is a').click()
  await field(page, 'Weight, 1 to 100').fill('80')
  await addToDraft(page.getByRole('form'))

  await expect(group(page, 'Preference 1')).toContainText(/general \(weight 80\).*AND.*a \(weight 80\)/)
  await apply(page)
  expect(app.pod('affinity')).toEqual(preferring(80))
})

test('does not blame a conflict with one’s own undo on someone else', async ({ page, staging }) => {
  const app = deploy(staging, { tolerations: [taint('gpu', 'old')] })
  await page.goto(app.url())
  await draftValue(page, 'gpu', 'undone')
  await apply(page)
  await draftValue(page, 'gpu', 'mine')
  await page.getByRole('link', { name: 'History' }).click()
  await button(page, 'Undo…').click()
  await button(page, 'Undo in staging').click()

  await expect(group(page, 'In the cluster now')).toContainText('gpu=old')
  await expect(page.getByRole('main')).not.toContainText(/someone else/i)
})

test('undoes an edit after kubectl has added an unrelated row, and blames nobody for it', async ({ page, staging }) => {
  const app = deploy(staging, { tolerations: [exists('first')] })
  await page.goto(app.url())
  const form = await openForm(page, 'Tolerations')
  await type(form, 'Taint key', 'undone')
  await type(form, 'Value', 'x')
  await choose(form, 'Effect', /^NoSchedule/)
  await addToDraft(form)
  await apply(page)
  app.patch(inPod({ tolerations: [exists('first'), taint('undone', 'x'), exists('unrelated')] }))
  await expect(region(page, 'Tolerations')).toContainText('unrelated')
  await addToDraft(await openForm(page, 'Topology spread'))

  await page.getByRole('link', { name: 'History' }).click()
  await button(page, 'Undo…').click()
  await button(page, 'Undo in staging').click()
  await expect(moved(page)).toBeVisible()
  expect(app.pod('tolerations')).toEqual([exists('first'), exists('unrelated')])
  await expect(page.getByRole('main')).not.toContainText(/someone else/i)
  await apply(page)
  expect(app.pod('topologySpreadConstraints')).toHaveLength(1)
})
