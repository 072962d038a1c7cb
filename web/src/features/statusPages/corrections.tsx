import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { changedOnly } from '@/lib/changedOnly'
import { FormDialog } from '@/ui/Dialog'
import { MessageField, PlanFields, TitleField } from './fields'
import { refreshPages, type StatusEvent, type StatusUpdate } from './pages'

interface Props {
  event: StatusEvent
  onClose: () => void
}

export function CorrectEvent({ event, onClose }: Props) {
  const { t } = useTranslation()
  const { page_id, change_id, title, start_at_seconds, end_at_seconds, auto_advance } = event
  const [initial] = useState({ title, start_at_seconds, end_at_seconds, auto_advance })
  const [fields, setFields] = useState(initial)
  return (
    <FormDialog
      title={t('statusPages.editEvent')}
      description={t('statusPages.editText')}
      submitLabel={t('common.save')}
      onSubmit={() =>
        call('status-page/change/update', { page_id, change_id, ...changedOnly(fields, initial) }).then(refreshPages)
      }
      onClose={onClose}
    >
      <TitleField value={fields.title} onChange={(text) => setFields({ ...fields, title: text })} />
      {event.type === 'maintenance' && (
        <PlanFields value={fields} onChange={(plan) => setFields({ ...fields, ...plan })} />
      )}
    </FormDialog>
  )
}

export function CorrectUpdate({ event, update, onClose }: Props & { update: StatusUpdate }) {
  const { t } = useTranslation()
  const [message, setMessage] = useState(update.message)
  const address = { page_id: event.page_id, change_id: event.change_id, update_id: update.update_id }
  return (
    <FormDialog
      wide
      title={t('statusPages.editUpdate')}
      description={t('statusPages.editText')}
      submitLabel={t('common.save')}
      disabled={message === update.message}
      onSubmit={() => call('status-page/change/timeline/update', { ...address, message }).then(refreshPages)}
      onClose={onClose}
    >
      <MessageField value={message} onChange={setMessage} />
    </FormDialog>
  )
}
