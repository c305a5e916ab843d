// Real clusters and a real Berth, from the programs in bin/, which make builds first.
import { type ChildProcess, execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

export const root = join(import.meta.dirname, '../../..')

/** What test/demo writes with -info. */
export interface Demo {
  url: string
  link: string
  token: string
  limitedToken: string
  signingKey: string
  kubeconfig: string
  kubectl: string
}

export async function stop(child: ChildProcess) {
  if (child.exitCode !== null || child.signalCode !== null) return
  child.kill()
  await once(child, 'exit')
}

export async function awaitWhileRunning(child: ChildProcess, ready: () => boolean) {
  while (!ready()) {
    if (child.exitCode !== null) throw new Error(`${child.spawnfile} exited with ${child.exitCode}`)
    await sleep(100)
  }
}

/** Runs the demo while work lasts. BERTH_DEMO names the -info file of one that runs already. */
export async function withDemo(flags: string[], work: (demo: Demo) => Promise<void>) {
  const read = (path: string) => JSON.parse(readFileSync(path, 'utf8')) as Demo
  if (process.env.BERTH_DEMO) return work(read(process.env.BERTH_DEMO))
  const folder = mkdtempSync(join(tmpdir(), 'berth-browser-'))
  const info = join(folder, 'info.json')
  const child = spawn(join(root, 'bin/demo'), [...flags, '-info', info], { cwd: root, stdio: ['ignore', 'ignore', 'inherit'] })
  try {
    await awaitWhileRunning(child, () => existsSync(info))
    await work(read(info))
  } finally {
    await stop(child)
    rmSync(folder, { recursive: true })
  }
}

/** One cluster, seen with kubectl and so past Berth. */
export class Cluster {
  constructor(
    private readonly demo: Demo,
    readonly name: string,
  ) {}

  kubectl(args: string[], input?: string) {
    return execFileSync(this.demo.kubectl, ['--kubeconfig', this.demo.kubeconfig, '--context', this.name, ...args], {
      input,
      encoding: 'utf8',
    })
  }

  create(object: object) {
    this.kubectl(['create', '-f', '-'], JSON.stringify(object))
  }

  /** The value at a dotted path of an object such as "deployment/web". */
  read(ns: string, object: string, path: string) {
    const whole: unknown = JSON.parse(this.kubectl(['-n', ns, 'get', object, '-o', 'json']))
    return path.split('.').reduce((node, key) => (node as Record<string, unknown> | undefined)?.[key], whole)
  }
}
