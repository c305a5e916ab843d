export type Language = 'en' | 'zh-CN'

const key = 'berth.language'

function chosen(): Language {
  const wanted = typeof window === 'undefined' ? 'en' : (localStorage.getItem(key) ?? navigator.language)
  return wanted.toLowerCase().startsWith('zh') ? 'zh-CN' : 'en'
}

/** The language of this page load. */
export const language = chosen()

/** Reloads, because the server's sentences change too. Drafts and views survive a reload. */
export function switchLanguage(next: Language) {
  localStorage.setItem(key, next)
  location.reload()
}

/** One text in every language. Leaving one out fails the type check. */
export function tr<T = string>(english: NoInfer<T>, chinese: NoInfer<T>): T {
  return language === 'en' ? english : chinese
}

export const number = (n: number) => n.toLocaleString(language)

/** An English noun with its count. */
export const counted = (n: number, noun: string, plural = `${noun}s`) => `${number(n)} ${n === 1 ? noun : plural}`

export const dateTime = (time: string) => new Date(time).toLocaleString(language, { dateStyle: 'medium', timeStyle: 'medium' })

export const timeOfDay = (time: number) => new Date(time).toLocaleTimeString(language)
