import './mantine.css'
import '@mantine/notifications/styles.css'
import './styles.css'

import { MantineProvider } from '@mantine/core'
import { Notifications, notifications } from '@mantine/notifications'
import { QueryClientProvider } from '@tanstack/react-query'
import { setNonce } from 'get-nonce'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { BrowserRouter } from 'react-router'
import { basePath } from './api/base'
import { queryClient } from './api/queryClient'
import { t as common } from './common/text'
import { language } from './i18n'
import { finishSignIn } from './session/arrival'
import { followSession } from './session/tabs'
import { t } from './session/text'
import { token } from './session/token'
import { App } from './shell/App'
import { cssVariables, theme } from './theme'

const nonce = document.querySelector<HTMLMetaElement>('meta[name=style-nonce]')?.content ?? ''
setNonce(nonce) // for the style that locks scrolling behind a dialog
document.documentElement.lang = language

// A sign-in link pasted into a tab that shows Berth already changes only the fragment.
addEventListener('hashchange', () => location.reload())
const refusal = await finishSignIn()
if (refusal && token.get()) {
  const closeButtonProps = { 'aria-label': common.close }
  notifications.show({ message: `${t.stillSignedIn} ${refusal}`, color: 'orange', autoClose: false, closeButtonProps })
}

const app = (
  <StrictMode>
    <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto" getStyleNonce={() => nonce}>
      <QueryClientProvider client={queryClient}>
        <BrowserRouter basename={basePath} useTransitions={false}>
          <App signInRefusal={refusal} />
        </BrowserRouter>
        <Notifications position="bottom-left" />
      </QueryClientProvider>
    </MantineProvider>
  </StrictMode>
)

// The link may have been another user's.
if (token.isAnothers()) location.reload()
else {
  const root = createRoot(document.getElementById('root') ?? document.body)
  followSession(() => root.unmount())
  root.render(app)
}
