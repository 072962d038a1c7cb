import { Dialog } from '@base-ui/react/dialog'
import { PanelLeft } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { IconButton } from '@/ui/Button'
import { Sidebar } from './Sidebar'

/** The sidebar on a narrow screen. */
export function SidebarDrawer() {
  const { t } = useTranslation()
  const [open, setOpen] = useState(false)
  return (
    <Dialog.Root open={open} onOpenChange={setOpen}>
      <Dialog.Trigger render={<IconButton label={t('shell.openSidebar')} className="md:hidden" />}>
        <PanelLeft />
      </Dialog.Trigger>
      <Dialog.Portal>
        <Dialog.Backdrop className="fixed inset-0 bg-scrim transition-opacity data-starting-style:opacity-0" />
        <Dialog.Popup
          aria-label={t('shell.sidebar')}
          className="fixed inset-y-0 left-0 w-72 max-w-[85vw] border-r bg-sunken transition-transform outline-none data-starting-style:-translate-x-full"
          onClick={({ target }) => target instanceof Element && target.closest('a') && setOpen(false)}
        >
          <Sidebar />
          <Dialog.Close className="sr-only">{t('common.close')}</Dialog.Close>
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  )
}
