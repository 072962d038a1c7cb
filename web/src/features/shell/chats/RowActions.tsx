import { Archive, ArchiveRestore, Ellipsis, Pin, PinOff } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { refresh } from '@/api/queries'
import type { SessionInfo } from '@/api/types'
import { IconButton } from '@/ui/Button'
import { Menu, MenuGroup, MenuItem } from '@/ui/Menu'
import { toastError, toastWithAction } from '@/ui/Toasts'

/** The list is fetched after a refusal too, since the session may be gone. */
function thenRefresh(change: Promise<unknown>): void {
  void change.catch(toastError).then(() => refresh('session/list', 'session/get'))
}

/** Buttons that a pointer or the keyboard reveals, and a menu on a touch screen, which has no hover. */
export function RowActions({ session, onLeaving }: { session: SessionInfo; onLeaving: () => void }) {
  const { t } = useTranslation()
  const { session_id } = session
  const pinned = session.pinned_at > 0
  const archived = session.archived_at > 0

  async function toggleArchived() {
    await call('session/archive', { session_id, archived: !archived })
    onLeaving()
    if (archived) return
    const undo = () => thenRefresh(call('session/archive', { session_id, archived: false }))
    toastWithAction(t('chats.archivedToast'), t('common.undo'), undo)
  }

  const pin = {
    label: t(pinned ? 'chats.unpin' : 'chats.pin'),
    Icon: pinned ? PinOff : Pin,
    run: () => call('session/pin', { session_id, pinned: !pinned }),
  }
  const archive = {
    label: t(archived ? 'chats.unarchive' : 'chats.archive'),
    Icon: archived ? ArchiveRestore : Archive,
    run: toggleArchived,
  }
  const actions = session.can_manage ? [pin, archive] : [pin]

  if (matchMedia('(hover: none)').matches) {
    const trigger = (
      <IconButton label={t('chats.actions')} className="mt-0.5">
        <Ellipsis />
      </IconButton>
    )
    return (
      <Menu trigger={trigger}>
        <MenuGroup>
          {actions.map(({ label, Icon, run }) => (
            <MenuItem key={label} onClick={() => thenRefresh(run())}>
              <Icon />
              {label}
            </MenuItem>
          ))}
        </MenuGroup>
      </Menu>
    )
  }
  return (
    <div className="flex w-0 shrink-0 overflow-hidden group-hover:w-auto group-has-focus-visible:w-auto">
      {actions.map(({ label, Icon, run }, index) => (
        <IconButton key={index} label={label} className="w-7! -outline-offset-2" onClick={() => thenRefresh(run())}>
          <Icon className="size-3.5" />
        </IconButton>
      ))}
    </div>
  )
}
