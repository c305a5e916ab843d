import { Button, Center, Divider, Group, SegmentedControl, Stack, Text, Title } from '@mantine/core'
import { useQuery } from '@tanstack/react-query'
import { useState } from 'react'
import { api, dataOf } from '../api/client'
import type { Schemas } from '../api/types'
import { Notice } from '../common/Notice'
import { Surface } from '../common/Panel'
import { Awaiting } from '../common/states'
import logo from '../shell/logo.svg'
import { Preferences } from '../shell/Preferences'
import { startOIDC } from './arrival'
import { CredentialsForm, type Way } from './CredentialsForm'
import { t } from './text'
import { token } from './token'

export function SignIn({ refusal }: { refusal?: string }) {
  const methods = useQuery({ queryKey: ['methods'], queryFn: () => dataOf(api.GET('/auth/methods')) })
  return (
    <Center component="main" mih="100vh" py="xl" px="var(--gutter)">
      <Stack w="100%" maw={420} gap="md">
        <Stack align="center" gap={4}>
          <img src={logo} alt="" width={48} height={48} />
          <Title order={1} mt="xs">
            {t.title}
          </Title>
          <Text size="sm" c="dimmed" ta="center">
            {t.tagline}
          </Text>
        </Stack>
        {token.hasExpired() ? <Notice tone="info">{t.expired}</Notice> : refusal && <Notice tone="danger">{refusal}</Notice>}
        <Surface>{methods.data ? <Ways methods={methods.data} /> : <Awaiting read={methods} rows={4} />}</Surface>
        <Text size="xs" c="dimmed" ta="center">
          {t.linkHint}
        </Text>
        <Group justify="center" gap={4}>
          <Preferences />
        </Group>
      </Stack>
    </Center>
  )
}

function Ways({ methods }: { methods: Schemas['SignInMethods'] }) {
  const ways: Way[] = methods.password ? ['password', 'berth', 'kubernetes'] : ['berth', 'kubernetes']
  const [way, setWay] = useState(ways[0] ?? 'berth')
  return (
    <Stack p="lg">
      {methods.oidc && (
        <>
          <Button onClick={startOIDC}>{t.withProvider(methods.oidcName)}</Button>
          <Divider label={t.or} />
        </>
      )}
      <SegmentedControl
        aria-label={t.way}
        value={way}
        onChange={setWay}
        data={ways.map((value) => ({ value, label: t[value] }))}
      />
      <CredentialsForm key={way} way={way} />
    </Stack>
  )
}
