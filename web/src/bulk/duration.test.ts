import { expect, test } from 'vitest'
import { minutesOf } from './duration'

test.each([
  ['10m', 10],
  ['10m0s', 10],
  ['1h30m0s', 90],
  ['1m30s', 1.5],
  ['1.1m', 1.1],
  ['2s', 0.04],
  ['500ms', 0.01],
  ['7µs', 0.01],
])('%s is %d minutes', (duration, minutes) => expect(minutesOf(duration)).toBe(minutes))
