import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '@/ui/Button'
import { Dialog } from '@/ui/Dialog'
import { useReadOnlyReason, type Scoped } from './scopes'

/** A resource's form, for a member who can't change it. */
export function ReadOnlyDialog(props: { resource: Scoped; onClose: () => void; children: ReactNode }) {
  const { t } = useTranslation()
  const { resource, onClose } = props
  return (
    <Dialog wide title={resource.name} description={useReadOnlyReason(resource)} onClose={onClose}>
      {props.children}
      <div className="mt-5 text-right">
        <Button onClick={onClose}>{t('common.close')}</Button>
      </div>
    </Dialog>
  )
}
