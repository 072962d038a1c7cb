import { Link, Outlet } from '@tanstack/react-router'
import { useTranslation } from 'react-i18next'
import { useIsAdmin } from '@/api/queries'
import { Page } from '@/features/shell/Page'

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
          <nav aria-label={t('settings.title')} className="grid grid-cols-3 gap-1 sm:flex sm:flex-wrap">
            {tabs.map(({ to, title }) => (
              <Link
                key={to}
                to={to}
                activeOptions={{ exact: true, includeSearch: false }}
                className="rounded-lg px-1 py-1.5 sm:px-3 text-center text-sm font-medium text-muted hover:text-ink aria-[current=page]:bg-hover aria-[current=page]:text-ink max-sm:border pointer-coarse:py-2.5"
              >
                {t(title)}
              </Link>
            ))}
          </nav>
          <Outlet />
        </div>
      </div>
    </Page>
  )
}
