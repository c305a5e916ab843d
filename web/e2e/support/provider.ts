import { createSign, generateKeyPairSync } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'

const encoded = (part: object) => Buffer.from(JSON.stringify(part)).toString('base64url')

/** The least of an OIDC provider, on loopback. It signs everyone in as that email, once tokenStatus has answered 200. */
export async function startProvider(clientID: string, email: string, tokenStatus = () => Promise.resolve(200)) {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 })
  const server = createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const issuer = `http://127.0.0.1:${(server.address() as AddressInfo).port}`
  let nonce: string | null = null
  const idToken = () => {
    const claims = {
      iss: issuer,
      aud: clientID,
      sub: email,
      email,
      email_verified: true,
      nonce,
      exp: Math.floor(Date.now() / 1000) + 600,
    }
    const signed = `${encoded({ alg: 'RS256' })}.${encoded(claims)}`
    return `${signed}.${createSign('RSA-SHA256').update(signed).sign(privateKey, 'base64url')}`
  }
  const documents: Partial<Record<string, () => object>> = {
    '/.well-known/openid-configuration': () => ({
      issuer,
      authorization_endpoint: `${issuer}/authorize`,
      token_endpoint: `${issuer}/token`,
      jwks_uri: `${issuer}/keys`,
    }),
    '/keys': () => ({ keys: [publicKey.export({ format: 'jwk' })] }),
    '/token': () => ({ access_token: 'unused', token_type: 'Bearer', id_token: idToken() }),
  }
  server.on('request', (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url ?? '', issuer)
    if (pathname !== '/authorize') {
      void (pathname === '/token' ? tokenStatus() : Promise.resolve(200)).then((status) =>
        response.writeHead(status, { 'Content-Type': 'application/json' }).end(JSON.stringify(documents[pathname]?.())),
      )
      return
    }
    nonce = query.get('nonce')
    const answer = new URLSearchParams({ code: 'granted', state: query.get('state') ?? '' })
    response.writeHead(302, { Location: `${query.get('redirect_uri') ?? ''}?${answer.toString()}` }).end()
  })
  server.unref()
  return issuer
}
