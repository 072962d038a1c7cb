import { Outlet } from '@tanstack/react-router'
import { useRef } from 'react'
import { useTranslation } from 'react-i18next'
import { WithPreview } from '@/features/artifacts/WithPreview'
import { Button } from '@/ui/Button'
import { Sidebar } from './Sidebar'

export function Shell() {
  const { t } = useTranslation()
  const main = useRef<HTMLElement>(null)
  return (
    <div className="flex h-dvh overflow-hidden">
      {/* A button, since the page's base would send a "#main" link to another address. */}
      <Button variant="primary" className="fixed -top-20 left-2 z-10 focus:top-2" onClick={() => main.current?.focus()}>
        {t('shell.skip')}
      </Button>
      <aside className="hidden w-64 shrink-0 border-r bg-sunken md:block">
        <Sidebar />
      </aside>
      <main ref={main} tabIndex={-1} className="flex min-w-0 flex-1 outline-none">
        <WithPreview>
          <Outlet />
        </WithPreview>
      </main>
    </div>
  )
}
