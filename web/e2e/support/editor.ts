import { randomBytes } from 'node:crypto'
import type { Locator, Page } from '@playwright/test'
import { expect, expectAccessible } from './test'
import type { Cluster } from './world'

export const uniqueName = (stem: string) => `${stem}-${randomBytes(3).toString('hex')}`

interface Shape {
  name?: string
  ns?: string
  replicas?: number
  labels?: Record<string, string>
}

/** Creates a Deployment of the test's own, with these fields in its pod spec. */
export function deploy(
  cluster: Cluster,
  podSpec: object,
  { name = uniqueName('app'), ns = 'shop', replicas = 1, labels }: Shape = {},
) {
  const template = { metadata: { labels: { app: name } }, spec: { containers: [{ name: 'main', image: 'main' }], ...podSpec } }
  const spec = { replicas, selector: { matchLabels: { app: name } }, template }
  cluster.create({ apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name, namespace: ns, labels }, spec })
  const read = (path: string) => cluster.read(ns, `deployment/${name}`, path)
  return {
    name,
    read,
    pod: (path: string) => read(`spec.template.spec.${path}`),
    patch: (changes: object) =>
      cluster.kubectl(['-n', ns, 'patch', 'deployment', name, '--type=merge', '-p', JSON.stringify(changes)]),
    url: (tab = 'rules') => `/object/apps/v1/Deployment/${ns}/${name}/${tab}?cluster=${cluster.name}`,
  }
}

export const exists = (key: string) => ({ key, operator: 'Exists' })

export const required = 'requiredDuringSchedulingIgnoredDuringExecution'

export const requiring = (...terms: object[][]) => ({
  nodeAffinity: { [required]: { nodeSelectorTerms: terms.map((matchExpressions) => ({ matchExpressions })) } },
})

export const region = (page: Page, name: string) => page.getByRole('region', { name, exact: true })

export const button = (within: Page | Locator, name: string | RegExp) => within.getByRole('button', { name })

export const field = (within: Page | Locator, name: string) =>
  within.getByLabel(name, { exact: true }).and(within.locator('input:not([type=radio])'))

/** Types into a picker, and closes the list that it opens. */
export async function type(within: Locator, name: string, text: string) {
  await field(within, name).fill(text)
  await field(within, name).blur()
}

export async function choose(within: Locator, name: string, option: string | RegExp) {
  await field(within, name).click()
  await within.page().getByRole('option', { name: option }).click()
}

export async function openForm(page: Page, section: string) {
  await button(page, `Add to ${section}`).click()
  return page.getByRole('form', { name: section })
}

export async function addToDraft(form: Locator) {
  await button(form, 'Add to draft').click()
  await expect(form).toBeHidden()
}

export async function review(page: Page) {
  await button(page, 'Review…').click()
  const dialog = page.getByRole('dialog')
  await expect(dialog.getByRole('heading', { name: 'What is written' })).toBeVisible()
  return dialog
}

export async function apply(page: Page, dialog?: Locator) {
  const shown = dialog ?? (await review(page))
  await expectAccessible(page)
  await button(shown, /^Apply to /).click()
  await expect(region(page, 'Draft')).toBeHidden()
}
