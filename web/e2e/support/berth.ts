import { execFileSync, spawn } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { type AddressInfo, createServer } from 'node:net'
import { join } from 'node:path'
import { test as base } from './test'
import { awaitWhileRunning, type Demo, root, stop } from './world'

const program = join(root, 'bin/berth')
const env = { ...process.env, BERTH_JWT_SECRET: randomBytes(32).toString('hex') }

export const berthCommand = (args: string[], input?: string) =>
  execFileSync(program, args, { env, input, encoding: 'utf8' }).trim()

/** A token that a test may sign out. The demo's own are shared by all tests. */
export const ownToken = (demo: Demo, ...flags: string[]) =>
  execFileSync(program, ['token', ...flags], { env: { ...env, BERTH_JWT_SECRET: demo.signingKey }, encoding: 'utf8' }).trim()

export async function freeAddress() {
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as AddressInfo
  await once(server.close(), 'close')
  return `127.0.0.1:${port}`
}

type Serve = (
  config: Record<string, unknown>,
  kubeconfig?: object,
) => Promise<{ link: string; home: string; stop: () => Promise<void> }>

/** For tests that need a Berth set up otherwise than the demo's, in front of the same clusters. */
export const test = base.extend<{ serve: Serve }>({
  async serve({ demo, context, page }, use, info) {
    const children: ReturnType<typeof spawn>[] = []
    mkdirSync(info.outputDir, { recursive: true })
    const written = (name: string, content: object) => {
      writeFileSync(info.outputPath(name), JSON.stringify(content))
      return info.outputPath(name)
    }
    await use(async (config, kubeconfig) => {
      const kubeconfigs = [kubeconfig ? written('kubeconfig', kubeconfig) : demo.kubeconfig]
      const child = spawn(
        program,
        ['serve', '--config', written('berth.yaml', { listen: await freeAddress(), kubeconfigs, ...config })],
        { env: { ...env, XDG_STATE_HOME: info.outputPath('state') } }, // one test's servers share their records
      )
      children.push(child)
      let output = ''
      for (const stream of [child.stdout, child.stderr]) stream.on('data', (chunk: Buffer) => (output += chunk.toString()))
      const printed = () => /(http:\S+)#link=\S+(?=\s)/.exec(output)
      await awaitWhileRunning(child, () => !!printed())
      const [link = '', home = ''] = printed() ?? []
      return { link, home, stop: () => stop(child) }
    })
    await context.route('**', () => undefined) // or a tab would log that its server is gone
    page.removeAllListeners('console') // a request that is under way gets 503 as the server stops
    await Promise.all(children.map(stop))
  },
})
