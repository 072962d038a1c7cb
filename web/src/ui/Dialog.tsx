import { Dialog as Base } from '@base-ui/react/dialog'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { classes } from '@/lib/classes'
import { Button } from './Button'
import { Form, type FormProps } from './Form'

interface Props {
  title: string
  description?: string
  wide?: boolean
  onClose: () => void
  children?: ReactNode
}

/** Open for as long as it is rendered. A stray click outside doesn't close it, since that would lose its contents. */
export function Dialog({ title, description, wide, onClose, children }: Props) {
  return (
    <Base.Root open disablePointerDismissal onOpenChange={onClose}>
      <Base.Portal>
        {/* Also over another dialog. */}
        <Base.Backdrop forceRender className="fixed inset-0 bg-scrim" />
        <Base.Viewport className="fixed inset-0 flex overflow-y-auto p-3">
          <Base.Popup
            className={classes(
              'm-auto w-full min-w-0 rounded-2xl border bg-raised p-5 shadow-popup outline-none',
              wide ? 'max-w-2xl' : 'max-w-lg',
            )}
          >
            <Base.Title className="text-[15px] font-semibold wrap-anywhere">{title}</Base.Title>
            {description && (
              <Base.Description className="mt-1 text-sm text-muted wrap-anywhere">{description}</Base.Description>
            )}
            <div className="mt-4">{children}</div>
          </Base.Popup>
        </Base.Viewport>
      </Base.Portal>
    </Base.Root>
  )
}

/** Closes once its form has been submitted without an error. */
export function FormDialog({ title, description, wide, onClose, onSubmit, actions, ...form }: Props & FormProps) {
  const { t } = useTranslation()
  return (
    <Dialog title={title} description={description} wide={wide} onClose={onClose}>
      <Form
        {...form}
        onSubmit={(...submitted) => onSubmit(...submitted).then(onClose)}
        actions={
          <>
            {actions}
            <Button onClick={onClose}>{t('common.cancel')}</Button>
          </>
        }
      />
    </Dialog>
  )
}
