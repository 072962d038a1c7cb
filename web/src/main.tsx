import { QueryClientProvider } from '@tanstack/react-query'
import { RouterProvider } from '@tanstack/react-router'
import { StrictMode } from 'react'
import { createRoot } from 'react-dom/client'
import { onSignedOut } from './api/client'
import { queryClient } from './api/queries'
import { applyTheme } from './lib/theme'
import { startTranslations } from './locales'
import { router } from './router'
import './styles.css'
import { Toasts } from './ui/Toasts'

applyTheme()
await startTranslations()
// A fresh load forgets the member's data, and leads to the sign-in page and back to this one.
onSignedOut(() => queryClient.getQueryData(['me/get']) && location.reload())

createRoot(document.getElementById('root') as HTMLElement).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <RouterProvider router={router} />
      <Toasts />
    </QueryClientProvider>
  </StrictMode>,
)
