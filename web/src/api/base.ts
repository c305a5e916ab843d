/** Where Berth is served: empty, or a path with no slash at its end. */
export const basePath = new URL(document.baseURI).pathname.replace(/\/$/, '')
