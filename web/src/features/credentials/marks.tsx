/** The small parts that a credential is shown with, wherever it appears. */
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Badge } from '@/ui/Badge'
import { Button } from '@/ui/Button'
import { FormDialog } from '@/ui/Dialog'
import { revokeCredential, type Credential } from './credentials'

const TONES = { none: 'neutral', connected: 'success', expired: 'warning' } as const

export function StatusBadge({ status }: Pick<Credential, 'status'>) {
  const { t } = useTranslation()
  return <Badge tone={TONES[status]}>{t(`credentials.status.${status}`)}</Badge>
}

export function RevokeButton({ credential: { resource_id, resource_name, method } }: { credential: Credential }) {
  const { t } = useTranslation()
  const [asking, setAsking] = useState(false)
  return (
    <>
      <Button variant="ghost" onClick={() => setAsking(true)}>
        {t('credentials.revoke')}
      </Button>
      {asking && (
        <FormDialog
          title={t('credentials.revokeQuestion', { name: resource_name })}
          description={t(`credentials.revokeConsequence.${method}`)}
          submitLabel={t('credentials.revoke')}
          variant="danger"
          onSubmit={() => revokeCredential(resource_id)}
          onClose={() => setAsking(false)}
        />
      )}
    </>
  )
}
