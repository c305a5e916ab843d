import { language } from '../i18n'

const factors: Partial<Record<string, number>> = {
  ...{ m: 1e-3, '': 1, k: 1e3, M: 1e6, G: 1e9, T: 1e12, P: 1e15 },
  ...{ Ki: 2 ** 10, Mi: 2 ** 20, Gi: 2 ** 30, Ti: 2 ** 40, Pi: 2 ** 50 },
}

function parse(quantity: string) {
  const [, digits, suffix = ''] = /^(-?[\d.]+(?:e\d+)?)([A-Za-z]*)$/.exec(quantity) ?? []
  return Number(digits) * (factors[suffix] ?? NaN)
}

/** Two Kubernetes quantities in one unit, so that they compare at a glance: 7900m and 8 are "7.9 / 8". */
export function ratio(resource: string, part: string, whole: string) {
  const [unit, size] = /memory|storage|hugepages/.test(resource) ? [' GiB', 2 ** 30] : ['', 1]
  const amounts = [part, whole].map((quantity) => parse(quantity) / size)
  if (amounts.some(Number.isNaN)) return `${part} / ${whole}`
  return (
    amounts
      .map((n) => n.toLocaleString(language, n < 1 ? { maximumSignificantDigits: 2 } : { maximumFractionDigits: 1 }))
      .join(' / ') + unit
  )
}
