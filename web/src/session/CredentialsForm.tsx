import { Button, Stack, TextInput } from '@mantine/core'
import { useMutation } from '@tanstack/react-query'
import { api, dataOf } from '../api/client'
import { Refusal } from '../api/refusal'
import { RefusalNotice } from '../common/Notice'
import { t as common } from '../common/text'
import { t } from './text'
import { token } from './token'

export type Way = 'password' | 'berth' | 'kubernetes'

async function obtainToken(way: Way, form: FormData) {
  const typed = Object.fromEntries(form) as Partial<Record<'username' | 'password' | 'cluster' | 'token', string>>
  if (way !== 'berth') return (await dataOf(api.POST('/auth/login', { body: typed }))).token
  const pasted = (typed.token ?? '').replace(/^\s*Bearer\s|\s/gi, '')
  if (!/^[\w.-]+$/.test(pasted)) throw new Refusal({ status: 1, reason: 'Invalid', msg: t.notAToken, fields: [] })
  await dataOf(api.GET('/auth/me', { headers: { Authorization: `Bearer ${pasted}` } }))
  return pasted
}

export function CredentialsForm({ way }: { way: Way }) {
  const signIn = useMutation({
    mutationFn: (form: FormData) => obtainToken(way, form),
    onSuccess: (obtained) => token.set(obtained),
  })
  const needed = { required: true, withAsterisk: false }
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault()
        signIn.mutate(new FormData(event.currentTarget))
      }}
    >
      <Stack gap="sm">
        {way === 'kubernetes' && <TextInput {...needed} name="cluster" label={common.cluster} description={t.clusterHint} />}
        {way === 'password' ? (
          <>
            <TextInput {...needed} name="username" label={t.username} autoComplete="username" />
            <TextInput {...needed} name="password" label={t.password} autoComplete="current-password" type="password" />
          </>
        ) : (
          <TextInput {...needed} name="token" label={t[way]} description={t[`${way}Hint`]} autoComplete="off" type="password" />
        )}
        <RefusalNotice refusal={signIn.error} />
        <Button type="submit" loading={signIn.isPending} mt={4}>
          {t.signIn}
        </Button>
      </Stack>
    </form>
  )
}
