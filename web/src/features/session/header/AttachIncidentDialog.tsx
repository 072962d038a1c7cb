import { useMutation } from '@tanstack/react-query'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { refresh } from '@/api/queries'
import type { SessionInfo } from '@/api/types'
import { IncidentDialog } from '@/features/references/IncidentDialog'
import { Button } from '@/ui/Button'
import { toastError } from '@/ui/Toasts'

export function AttachIncidentDialog({ info, onClose }: { info: SessionInfo; onClose: () => void }) {
  const { t } = useTranslation()
  const attaching = useMutation({
    async mutationFn(incident_id: string) {
      await call('session/attach-incident', { session_id: info.session_id, incident_id })
      await refresh('session/get', 'session/list')
    },
    onSuccess: onClose,
    onError: toastError,
  })
  return (
    <IncidentDialog
      title={t(info.incident_id ? 'references.change' : 'references.attach')}
      description={t('references.attachText')}
      onChoose={({ id }) => attaching.mutate(id)}
      onClose={onClose}
    >
      {info.incident_id && (
        <Button className="mr-auto" busy={attaching.isPending} onClick={() => attaching.mutate('')}>
          {t('references.detach')}
        </Button>
      )}
    </IncidentDialog>
  )
}
