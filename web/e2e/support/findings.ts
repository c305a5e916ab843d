import type { Page } from '@playwright/test'
import { deploy, uniqueName } from './editor'
import type { Cluster } from './world'

/** The group of the Findings page that has this code. */
export const groupOf = (page: Page, code: string) =>
  page.getByRole('region').filter({ has: page.getByText(code, { exact: true }) })

/** A Deployment with one preference, for a node label that is mistyped. */
export function deployMistyped(cluster: Cluster, name = uniqueName('typo'), key = 'disc', value = 'nvme') {
  const preference = { matchExpressions: [{ key, operator: 'In', values: [value] }] }
  const nodeAffinity = { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 10, preference }] }
  const app = deploy(cluster, { affinity: { nodeAffinity } }, { name })
  return { ...app, preferences: () => JSON.stringify(app.pod('affinity') ?? {}) }
}
