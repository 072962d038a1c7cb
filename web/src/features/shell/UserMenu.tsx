import { ChevronsUpDown, LogOut } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { useMe } from '@/api/queries'
import { Menu, MenuChoice, MenuGroup, MenuItem } from '@/ui/Menu'
import { toastError } from '@/ui/Toasts'
import { usePreferences } from './preferences'

function signOut(): void {
  // A fresh load leaves nothing of this member in the page.
  call('auth/logout').then(() => location.assign(new URL('login', document.baseURI)), toastError)
}

export function UserMenu() {
  const { t } = useTranslation()
  const me = useMe()
  const { theme, language } = usePreferences()
  return (
    <Menu
      trigger={
        <button
          type="button"
          className="flex w-full items-center gap-2 rounded-lg px-1.5 py-1.5 text-left hover:bg-hover"
        >
          <span
            aria-hidden
            className="grid size-6 shrink-0 place-items-center rounded-full bg-accent-soft text-xs font-semibold text-accent uppercase"
          >
            {Array.from(me.name)[0]}
          </span>
          <span className="min-w-0 flex-1">
            <span className="block truncate text-sm font-medium">{me.name}</span>
            <span className="block truncate text-xs text-muted">{me.account_name}</span>
          </span>
          <ChevronsUpDown className="size-3.5 text-muted" />
        </button>
      }
    >
      <MenuChoice {...theme} />
      <MenuChoice {...language} />
      <MenuGroup>
        <MenuItem onClick={signOut}>
          <LogOut />
          {t('auth.signOut')}
        </MenuItem>
      </MenuGroup>
    </Menu>
  )
}
