import { defineConfig } from '@playwright/test'
import { browserPath } from './e2e/support/browser'

export default defineConfig({
  testDir: 'e2e',
  workers: 1,
  forbidOnly: true,
  reporter: 'list',
  // Generous, so that a loaded machine is slow rather than red.
  timeout: 180_000,
  expect: { timeout: 45_000 },
  use: {
    viewport: { width: 1280, height: 860 },
    locale: 'en-GB',
    actionTimeout: 45_000,
    screenshot: 'only-on-failure',
    contextOptions: { reducedMotion: 'reduce' },
    launchOptions: { executablePath: browserPath() },
  },
  projects: [
    { name: 'flows', testMatch: 'flows/*.spec.ts' },
    { name: 'karmada', testMatch: 'karmada/*.spec.ts', timeout: 480_000 },
    { name: 'speed', testMatch: 'speed/*.spec.ts', timeout: 480_000 },
  ],
})
