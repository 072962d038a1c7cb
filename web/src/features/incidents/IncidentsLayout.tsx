import { Outlet } from '@tanstack/react-router'
import { Plus, Webhook } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Page } from '@/features/shell/Page'
import { Button } from '@/ui/Button'
import { PageTabs } from '@/ui/PageTabs'
import { ConnectDialog } from './ConnectSender'
import { DeclareDialog } from './dialogs'

const TABS = ['alerts', 'rules', 'hosts', 'changes', 'analytics'] as const

export function IncidentsLayout() {
  const { t } = useTranslation()
  const [dialog, setDialog] = useState<'connect' | 'declare'>()
  const close = () => setDialog(undefined)
  return (
    <Page
      header={
        <>
          <h1 className="flex-1 font-medium">{t('incidents.title')}</h1>
          <Button variant="ghost" aria-label={t('incidents.connect.title')} onClick={() => setDialog('connect')}>
            <Webhook />
            <span className="max-sm:hidden">{t('incidents.connect.title')}</span>
          </Button>
          <Button onClick={() => setDialog('declare')}>
            <Plus />
            {t('incidents.declare')}
          </Button>
        </>
      }
    >
      <div className="@container relative min-h-0 flex-1 overflow-y-auto">
        <div className="mx-auto max-w-5xl space-y-5 px-4 pt-5 pb-12 sm:px-6">
          <PageTabs
            label={t('incidents.title')}
            tabs={[
              { to: '/incidents', title: t('incidents.title'), exact: true },
              ...TABS.map((tab) => ({ to: `/incidents/${tab}` as const, title: t(`incidents.${tab}.title`) })),
            ]}
          />
          <Outlet />
        </div>
      </div>
      {dialog === 'connect' && <ConnectDialog onClose={close} />}
      {dialog === 'declare' && <DeclareDialog onClose={close} />}
    </Page>
  )
}
