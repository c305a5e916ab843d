/** Hands content to the browser as a download. A plain link could not send the token. */
export function saveFile(name: string, content: Blob) {
  const href = URL.createObjectURL(content)
  Object.assign(document.createElement('a'), { href, download: name }).click()
  URL.revokeObjectURL(href)
}
