/** Words, among which keys and values stand apart so that they can be drawn as code. */
export type Phrase = (string | { literal: string })[]

export const literal = (text = ''): Phrase => [{ literal: text === '' ? '""' : text }]

export function phrase(words: TemplateStringsArray, ...parts: (Phrase | string | number)[]): Phrase {
  return words.flatMap((word, i) => {
    const part = parts[i] ?? []
    return [word, ...(Array.isArray(part) ? part : [String(part)])]
  })
}

export const joined = (parts: Phrase[], separator: string): Phrase =>
  parts.flatMap((part, i) => (i ? [separator, ...part] : part))

export const plain = (words: Phrase) => words.map((word) => (typeof word === 'string' ? word : word.literal)).join('')
