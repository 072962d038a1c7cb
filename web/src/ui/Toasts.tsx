import { Toast } from '@base-ui/react/toast'
import { CircleAlert, CircleCheck, X } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { describeError } from '@/api/errors'
import { buttonClass, IconButton } from './Button'

const manager = Toast.createToastManager()

export function toast(title: string): void {
  manager.add({ title, type: 'success', timeout: 3000 })
}

export function toastWithAction(title: string, label: string, action: () => void): void {
  function onClick() {
    manager.close(id)
    action()
  }
  const id = manager.add({ title, type: 'success', timeout: 8000, actionProps: { children: label, onClick } })
}

export function toastError(error: unknown): void {
  manager.add({ title: describeError(error), type: 'error', timeout: 8000 })
}

function ToastList() {
  const { t } = useTranslation()
  return Toast.useToastManager().toasts.map((item) => (
    <Toast.Root
      key={item.id}
      toast={item}
      className="flex items-center gap-2.5 rounded-xl border bg-raised py-1.5 pr-1.5 pl-3 shadow-popup data-limited:hidden"
    >
      {item.type === 'error' ? <CircleAlert className="text-danger" /> : <CircleCheck className="text-success" />}
      <Toast.Title className="min-w-0 flex-1 text-sm wrap-anywhere" />
      <Toast.Action className={buttonClass()} />
      <Toast.Close render={<IconButton label={t('common.close')} />}>
        <X />
      </Toast.Close>
    </Toast.Root>
  ))
}

export function Toasts() {
  const { t } = useTranslation()
  return (
    <Toast.Provider toastManager={manager}>
      <Toast.Portal>
        <Toast.Viewport
          aria-label={t('common.notifications')}
          className="fixed inset-x-0 top-14 z-10 mx-auto w-80 max-w-[calc(100vw-1.5rem)] space-y-2"
        >
          <ToastList />
        </Toast.Viewport>
      </Toast.Portal>
    </Toast.Provider>
  )
}
