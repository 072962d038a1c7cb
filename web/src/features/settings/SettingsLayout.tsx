import { Outlet } from '@tanstack/react-router'
import { useTranslation } from 'react-i18next'
import { useIsAdmin } from '@/api/queries'
import { Page } from '@/features/shell/Page'
import { PageTabs } from '@/ui/PageTabs'

const TABS = [
  { to: '/settings', title: 'profile.title' },
  { to: '/settings/models', title: 'models.title' },
  { to: '/settings/environments', title: 'environments.title' },
  { to: '/settings/members', title: 'members.title' },
  { to: '/settings/teams', title: 'teams.title' },
  { to: '/settings/keys', title: 'keys.title' },
  { to: '/settings/account', title: 'account.title' },
] as const
const ADMIN_TABS = [...TABS, { to: '/settings/audit', title: 'audit.title' }] as const

export function SettingsLayout() {
  const { t } = useTranslation()
  const tabs = useIsAdmin() ? ADMIN_TABS : TABS
  return (
    <Page header={<h1 className="font-medium">{t('settings.title')}</h1>}>
      <div className="relative min-h-0 flex-1 overflow-y-auto">
        <div className="column space-y-8 pt-5 pb-12">
          <PageTabs
            label={t('settings.title')}
            tabs={tabs.map(({ to, title }) => ({ to, title: t(title), exact: true }))}
          />
          <Outlet />
        </div>
      </div>
    </Page>
  )
}
