import './mantine.css'
import '@mantine/notifications/styles.css'
import './styles.css'

import { MantineProvider } from '@mantine/core'
import { Notifications, notifications } from '@mantine/notifications'
import { QueryClientProvider } from '@tanstack/react-query'
import { setNonce } from 'get-nonce'
import { type ReactNode, StrictMode } from 'react'
import { flushSync } from 'react-dom'
import { createRoot } from 'react-dom/client'
import { BrowserRouter } from 'react-router'
import { basePath } from './api/base'
import { queryClient } from './api/queryClient'
import { t as common } from './common/text'
import { language } from './i18n'
import { finishSignIn } from './session/arrival'
import { takeLogoutWarning } from './session/logout'
import { followSession } from './session/tabs'
import { t } from './session/text'
import { token } from './session/token'
import { Waiting } from './session/Waiting'
import { App } from './shell/App'
import { cssVariables, theme } from './theme'

const nonce = document.querySelector<HTMLMetaElement>('meta[name=style-nonce]')?.content ?? ''
setNonce(nonce) // for the style that locks scrolling behind a dialog
document.documentElement.lang = language

const root = createRoot(document.getElementById('root') ?? document.body)
const show = (page: ReactNode) =>
  root.render(
    <StrictMode>
      <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto" getStyleNonce={() => nonce}>
        {page}
      </MantineProvider>
    </StrictMode>,
  )
const emptyPage = (why: string) => flushSync(() => show(<Waiting>{why}</Waiting>))

// A sign-in link pasted into a tab that shows Berth already changes only the fragment.
addEventListener('hashchange', () => location.reload())
const refusal = await finishSignIn(() => emptyPage(t.signingIn))
if (refusal && token.get()) {
  const closeButtonProps = { 'aria-label': common.close }
  notifications.show({ message: `${t.stillSignedIn} ${refusal}`, color: 'orange', autoClose: false, closeButtonProps })
}

// The link may have been another user's.
if (token.isAnothers()) location.reload()
else {
  followSession(emptyPage)
  show(
    <QueryClientProvider client={queryClient}>
      <BrowserRouter basename={basePath} useTransitions={false}>
        <App signInRefusal={refusal ?? takeLogoutWarning()} />
      </BrowserRouter>
      <Notifications position="bottom-left" />
    </QueryClientProvider>,
  )
}
