import type { Page } from '@playwright/test'
import { addSelector, planAndApply, rowOf } from '../support/bulk'
import { addToDraft, apply, button, choose, field, openForm, region, review, type } from '../support/editor'
import { agree, deployOn, deploySet, draftPool, group, recordWrites } from '../support/forecast'
import { expect, expectAccessible, test } from '../support/test'

const stuckBox = (page: Page) => page.getByLabel('Also delete the pods that are stuck')

const grown = 'The impact has grown since it was shown'

function expectTokensAlone(sent: string[]) {
  expect(sent.join()).toContain('impactToken')
  expect(sent.join()).not.toContain('confirm')
}

test('asks before a typo takes a pod down, and the undo deletes the stuck pod', async ({ page, staging }) => {
  const set = await deploySet(staging)
  const sent = recordWrites(page)
  await page.goto(set.url)
  await draftPool(page, 'storag')
  const dialog = await review(page)
  await expect(dialog.getByRole('img', { name: /3 now, 2 at the lowest, and 2 in the end/ })).toBeVisible()
  await expect(button(dialog, 'Apply to staging')).toBeDisabled()
  await agree(dialog)
  await apply(page, dialog)
  await expect(page.getByRole('status').filter({ hasText: `Changed ${set.name}` })).toContainText('fall from 3 to 2')
  await set.awaitReady(2)
  expectTokensAlone(sent)

  await page.getByRole('link', { name: 'History' }).click()
  await expect(region(page, 'Why pending')).toContainText('FailedScheduling')
  await button(page, 'Undo…').click()
  await stuckBox(page).check()
  await expect(dialog).toContainText(`This deletes ${set.name}-2.`)
  await expectAccessible(page)
  await button(dialog, 'Undo in staging').click()
  await expect(page.getByRole('status').filter({ hasText: `Changed ${set.name}` })).toHaveText([/Deleted pod set-\w+-2/])
  await set.awaitReady(3)
})

test('offers to delete a stuck pod with the edit that corrects it', async ({ page, staging }) => {
  const set = await deploySet(staging)
  set.select({ pool: 'storag' })
  await set.awaitReady(2)
  await page.goto(set.url)
  await expect(region(page, 'Why pending')).toContainText('FailedScheduling')
  await draftPool(page, 'storage')
  const dialog = await review(page)
  await stuckBox(page).check()
  await expect(dialog).toContainText(`This deletes ${set.name}-2.`)
  await apply(page, dialog)
  await set.awaitReady(3)
})

test('takes a fix that only deletes a stuck pod', async ({ page, staging }) => {
  const set = await deploySet(staging)
  set.select({ pool: 'storag' })
  await set.awaitReady(2)
  await page.goto(set.url)
  const why = region(page, 'Why pending')
  await expect(why).toContainText('FailedScheduling')
  set.select({ pool: 'storage' })
  await expect(why).toContainText('A stuck pod must be deleted')
  await button(why, 'Add to draft').first().click()
  await page.reload()
  await expect(region(page, 'Draft')).toContainText('Deletes stuck pods')
  await button(page, 'Review…').click()
  await expect(stuckBox(page)).toBeChecked()
  await apply(page, page.getByRole('dialog'))
  await expect(page.getByText(`Deleted pod ${set.name}-2`)).toBeVisible()
  await set.awaitReady(3)
})

test('asks again when the impact has grown since the review', async ({ page, staging, refusals }) => {
  refusals.push(409)
  const first = await deployOn(staging, 'spot-b')
  const sent = recordWrites(page)
  await page.goto('/object/core/v1/Node/-/spot-b?cluster=staging')
  const form = await openForm(page, 'Taints')
  await type(form, 'Key', 'repair')
  await choose(form, 'Effect', /^NoExecute/)
  await addToDraft(form)
  const dialog = await review(page)
  await expect(dialog.getByRole('row', { name: `Deployment shop/${first.name}` }).getByRole('cell')).toHaveText([
    /./,
    '1',
    '0',
    '0',
  ])
  await agree(dialog)

  const second = await deployOn(staging, 'spot-b')
  await button(dialog, 'Apply to staging').click()
  await expect(dialog).toContainText(grown)
  await expect(dialog).toContainText(`shop/${second.name}-`)
  await expect(button(dialog, 'Apply to staging')).toBeDisabled()
  expect(staging.read('', 'node/spot-b', 'spec.taints')).toHaveLength(1)
  await agree(dialog)
  await apply(page, dialog)
  staging.kubectl(['taint', 'node', 'spot-b', 'repair-'])
  expectTokensAlone(sent)
})

test('a job asks for its plan’s impact, and its undo deletes stuck pods', async ({ page, staging }) => {
  const set = await deploySet(staging)
  const sent = recordWrites(page)
  await page.goto(`/bulk?cluster=staging&q=${set.name}`)
  await addSelector(page, 'disk', 'nvmee')
  await button(page, 'Make a plan').click()
  await expect(rowOf(page, set.name)).toContainText('Needs confirmation')
  await expect(button(page, 'Apply to 1 workload')).toBeDisabled()
  await field(page, 'Workloads in a wave').fill('0')
  await agree(page)
  await button(page, 'Apply to 1 workload').click()
  await expect(region(page, 'Finished')).toBeVisible()
  await set.awaitReady(2)
  await expect.poll(() => staging.read('shop', `pod/${set.name}-2`, 'status.phase')).toBe('Pending')
  expectTokensAlone(sent)

  await button(page, 'Undo the batch…').click()
  await stuckBox(page).check()
  await button(page.getByRole('dialog'), 'Undo the batch').click()
  await expect(region(page, 'Undone')).toBeVisible()
  await expect(rowOf(page, set.name)).toContainText(`Deleted pod ${set.name}-2`)
  await set.awaitReady(3)
})

test('a job on nodes asks again when its impact has grown, and waits for the evicted pods', async ({
  page,
  staging,
  refusals,
}) => {
  refusals.push(409)
  const first = await deployOn(staging, 'spot-a')
  const sent = recordWrites(page)
  await page.goto('/nodes?cluster=staging')
  await page.getByLabel('Select spot-a').check()
  await button(page, 'Change 1 selected…').click()
  await button(page, 'Add an edit').click()
  await type(page.getByRole('form'), 'Key', 'repair')
  await choose(page.getByRole('form'), 'Effect', /^NoExecute/)
  await button(page, 'Keep this edit').click()
  await button(page, 'Make a plan').click()
  await agree(page)

  const second = await deployOn(staging, 'spot-a')
  await button(page, 'Apply to 1 node').click()
  await expect(page.getByText(grown)).toBeVisible()
  await expect(group(page.getByRole('main'), 'staging · Node spot-a')).toContainText(`shop/${second.name}-`)
  await expect(button(page, 'Apply to 1 node')).toBeDisabled()
  await expectAccessible(page)
  await agree(page)
  await button(page, 'Apply to 1 node').click()
  await expect(rowOf(page, 'spot-a')).toContainText('Waiting for evicted pods')
  for (const app of [first, second]) app.patch({ spec: { template: { spec: { nodeSelector: null } } } })
  await expect(region(page, 'Finished')).toBeVisible()
  staging.kubectl(['taint', 'node', 'spot-a', 'repair-'])
  expectTokensAlone(sent)
})

test('the undo of a batch shows its impact, and goes ahead once that is agreed to', async ({ page, staging, refusals }) => {
  refusals.push(409)
  const set = await deploySet(staging)
  staging.kubectl(['label', 'node', '-l', 'pool=storage', `${set.name}=yes`])
  set.select({ [set.name]: 'yes' })
  staging.kubectl(['-n', 'shop', 'rollout', 'status', `statefulset/${set.name}`])
  await page.goto(`/bulk?cluster=staging&q=${set.name}`)
  await addSelector(page, set.name, 'yes', 'Remove it where it is')
  await planAndApply(page)
  await expect(region(page, 'Finished')).toBeVisible()
  staging.kubectl(['label', 'node', '-l', 'pool=storage', `${set.name}-`])

  const sent = recordWrites(page)
  await button(page, 'Undo the batch…').click()
  const dialog = page.getByRole('dialog')
  await field(dialog, 'Workloads in a wave').fill('0')
  await button(dialog, 'Undo the batch').click()
  await expect(group(dialog, `staging · StatefulSet shop/${set.name}`)).toContainText('from 3 to 2 for good')
  await expect(button(dialog, 'Undo the batch')).toBeDisabled()
  await agree(dialog)
  await button(dialog, 'Undo the batch').click()
  await expect(region(page, 'Undone')).toBeVisible()
  expectTokensAlone(sent)
  staging.kubectl(['-n', 'shop', 'delete', 'statefulset', set.name])
})

test('a plan offers to delete the pods that its edit leaves stuck', async ({ page, staging }) => {
  const set = await deploySet(staging)
  set.select({ disk: 'nvmee' })
  await set.awaitReady(2)
  await page.goto(set.url)
  await expect(region(page, 'Why pending')).toContainText('FailedScheduling')
  await page.goto(`/bulk?cluster=staging&q=${set.name}`)
  await addSelector(page, 'disk', 'nvmee', 'Remove it where it is')
  await button(page, 'Make a plan').click()
  await stuckBox(page).check()
  await button(page, 'Apply to 1 workload').click()
  await expect(region(page, 'Finished')).toBeVisible()
  await expect(rowOf(page, set.name)).toContainText(`Deleted pod ${set.name}-2`)
  await set.awaitReady(3)
})
