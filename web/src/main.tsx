import '@mantine/core/styles.css'
import '@mantine/notifications/styles.css'
import './styles.css'

import { MantineProvider } from '@mantine/core'
import { Notifications } from '@mantine/notifications'
import { QueryClientProvider } from '@tanstack/react-query'
import { setNonce } from 'get-nonce'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { BrowserRouter } from 'react-router'
import { basePath } from './api/base'
import { queryClient } from './api/queryClient'
import { language } from './i18n'
import { finishSignIn } from './session/arrival'
import { App } from './shell/App'
import { cssVariables, theme } from './theme'

const nonce = document.querySelector<HTMLMetaElement>('meta[name=style-nonce]')?.content ?? ''
setNonce(nonce) // for the style that locks scrolling behind a dialog
document.documentElement.lang = language

// A sign-in link pasted into a tab that shows Berth already changes only the fragment.
addEventListener('hashchange', () => location.reload())
const refusal = await finishSignIn()

createRoot(document.getElementById('root') ?? document.body).render(
  <StrictMode>
    <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto" getStyleNonce={() => nonce}>
      <QueryClientProvider client={queryClient}>
        <BrowserRouter basename={basePath} useTransitions={false}>
          <App signInRefusal={refusal} />
        </BrowserRouter>
        <Notifications position="bottom-left" />
      </QueryClientProvider>
    </MantineProvider>
  </StrictMode>,
)
