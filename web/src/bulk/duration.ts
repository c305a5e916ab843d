const inMinutes: Partial<Record<string, number>> = { h: 60, m: 1, s: 1 / 60, ms: 1 / 60_000 }

/** Reads a duration as the server writes it, such as 1h30m0s. It rounds up, so that a wait never becomes 0. */
export function minutesOf(duration: string) {
  const parts = [...duration.matchAll(/([\d.]+)(ms|[hms])/g)]
  const minutes = parts.reduce((sum, [, amount, unit = '']) => sum + Number(amount) * (inMinutes[unit] ?? 0), 0)
  return Math.max(1, Math.ceil(minutes * 100 - 1e-9)) / 100
}
