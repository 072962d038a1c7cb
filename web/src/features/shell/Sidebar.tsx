import { Link } from '@tanstack/react-router'
import { Settings, SquarePen } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { Logo } from '@/ui/Logo'
import { SIDEBAR_ROW } from './row'
import { SessionList } from './SessionList'
import { UserMenu } from './UserMenu'

export function Sidebar() {
  const { t } = useTranslation()
  return (
    <div className="flex h-full flex-col">
      <div className="flex h-13 shrink-0 items-center px-4">
        <Logo />
      </div>
      <div className="px-2">
        <Link to="/" className={SIDEBAR_ROW}>
          <SquarePen className="text-muted" />
          {t('shell.newChat')}
        </Link>
      </div>
      <nav aria-label={t('shell.chats')} className="mt-4 min-h-0 flex-1 overflow-y-auto px-2 pb-2">
        <h2 className="px-2.5 pb-1 text-xs font-medium text-muted">{t('shell.chats')}</h2>
        <SessionList />
      </nav>
      <div className="space-y-0.5 border-t p-2">
        <Link to="/settings" className={SIDEBAR_ROW}>
          <Settings className="text-muted" />
          {t('settings.title')}
        </Link>
        <UserMenu />
      </div>
    </div>
  )
}
