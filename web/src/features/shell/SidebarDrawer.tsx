import { Dialog } from '@base-ui/react/dialog'
import { PanelLeft } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { IconButton } from '@/ui/Button'
import { Dot } from '@/ui/Dot'
import { useWaitingSessions } from './attention/waiting'
import { SidebarContent } from './Sidebar'

/** The sidebar on a narrow screen. */
export function SidebarDrawer() {
  const { t } = useTranslation()
  const [open, setOpen] = useState(false)
  const { total } = useWaitingSessions()
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger render={<IconButton label={t('shell.openSidebar')} className="relative md:hidden" />}>
        <PanelLeft />
        {total > 0 && <Dot label={t('attention.needsYou')} tone="warning" className="absolute top-1.5 right-1.5" />}
      </Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Backdrop className="fixed inset-0 bg-scrim transition-opacity data-starting-style:opacity-0" />
        <Dialog.Popup
          aria-label={t('shell.sidebar')}
          className="fixed inset-y-0 left-0 w-72 max-w-[85vw] border-r bg-sunken transition-transform outline-none data-starting-style:-translate-x-full"
          onClick={({ target }) => target instanceof Element && target.closest('a') && setOpen(false)}
        >
          <SidebarContent />
          <Dialog.Close className="sr-only">{t('common.close')}</Dialog.Close>
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  )
}
