import { once } from 'node:events'
import { type AddressInfo, connect, createServer, type Socket } from 'node:net'
import type { Page } from '@playwright/test'
import { test as base } from './berth'

interface Relay {
  url: string
  /** Resets every connection, and each new one until restore. */
  cut: () => void
  restore: () => void
}

export const outageNotice = (within: Pick<Page, 'getByRole'>) => within.getByRole('status', { name: 'Not up to date' })

/** For tests that take a server out of reach. */
export const test = base.extend<{ relayTo: (url: string) => Promise<Relay>; berth: Relay }>({
  async relayTo({ refusals }, use) {
    refusals.push('ERR_')
    const ends: (() => void)[] = []
    await use(async (url) => {
      const { protocol, hostname, port } = new URL(url)
      const sockets = new Set<Socket>()
      let down = false
      const server = createServer((near) => {
        if (down) return void near.resetAndDestroy()
        const far = connect(Number(port), hostname)
        sockets.add(near.on('close', () => sockets.delete(near)))
        for (const [from, to] of [
          [near, far],
          [far, near],
        ] as const)
          from.on('error', () => to.destroy()).pipe(to)
        near.on('close', () => far.destroy())
      }).listen(0, '127.0.0.1')
      await once(server, 'listening')
      const cut = () => {
        down = true
        for (const socket of sockets) socket.resetAndDestroy()
      }
      ends.push(cut, () => server.close())
      return { url: `${protocol}//127.0.0.1:${(server.address() as AddressInfo).port}`, cut, restore: () => (down = false) }
    })
    for (const end of ends) end()
  },
  /** The demo's Berth, signed in. */
  async berth({ demo, page, relayTo }, use) {
    await page.addInitScript((token) => localStorage.setItem('berth.token', token), demo.token)
    await use(await relayTo(demo.url))
  },
})
