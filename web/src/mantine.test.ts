import { readdirSync, readFileSync } from 'node:fs'
import { expect, test } from 'vitest'

const read = (path: string) => readFileSync(path, 'utf8')

const filesIn = (folder: string, name: RegExp) => readdirSync(folder).filter((file) => name.test(file))

const classesIn = (text: string) => text.match(/\bm_[0-9a-f]{6,8}\b/g) ?? []

test('mantine.css imports the styles of each component in dist, in the order of styles.css', () => {
  const bundled = new Set(filesIn('dist/assets', /\.js$/).flatMap((file) => classesIn(read(`dist/assets/${file}`))))
  const whole = read('node_modules/@mantine/core/styles.css')
  const needed = filesIn('node_modules/@mantine/core/styles', /(?<!\.layer)\.css$/)
    .map((file) => ({ file, css: read(`node_modules/@mantine/core/styles/${file}`).trim() }))
    .filter(({ css }) => classesIn(css).length === 0 || classesIn(css).some((name) => bundled.has(name)))
    .sort((a, b) => whole.indexOf(a.css) - whole.indexOf(b.css))
  expect(read('src/mantine.css').match(/[\w-]+\.css/g)).toEqual(needed.map(({ file }) => file))
})
