import type { Page } from '@playwright/test'
import { region } from './editor'
import { group } from './forecast'

export const answer = (page: Page) => page.getByRole('region', { name: /^(If these nodes are|What can be) / })

export const headline = (page: Page) => group(answer(page), 'Summary')

export const counts = (page: Page) => page.getByRole('list', { name: 'Counts by verdict' })

export const cells = (page: Page) => page.getByRole('list', { name: /in turn$/ }).getByRole('link')

export const rows = (page: Page) => answer(page).locator('tbody tr')

export const row = (page: Page, name: string) => rows(page).filter({ has: page.getByText(name, { exact: true }) })

export const nodeMap = (page: Page) => region(page, 'Nodes')

export const question = (page: Page) => page.getByRole('form', { name: 'Question' })

export const inAddress = (page: Page, key: string) => new URL(page.url()).searchParams.get(key)

export const pageWidth = (page: Page) => page.evaluate(() => document.documentElement.scrollWidth)
