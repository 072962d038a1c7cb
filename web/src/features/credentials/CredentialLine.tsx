import { KeyRound } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '@/ui/Button'
import { Dialog, FormDialog } from '@/ui/Dialog'
import { ConnectFrom, useConnectFrom } from './ConnectFrom'
import { putSecret, useCredentials } from './credentials'
import { Destination } from './Destination'
import { secretSchemaOf, type Endpoint } from './endpoint'
import { RevokeButton, StatusBadge } from './marks'
import { HelpLink, SecretField } from './SecretField'
import { useOAuth } from './useOAuth'

interface Props {
  resourceId: string
  endpoint: Endpoint
  destination: string
}

/** The member's own credential for a row of a list. Nothing, if the endpoint takes none. */
export function CredentialLine(props: Props) {
  return props.endpoint.auth_mode === 'shared' ? null : <Line {...props} />
}

function Line(props: Props) {
  const { t } = useTranslation()
  const { data, isPending } = useCredentials()
  const credential = data?.find((each) => each.resource_id === props.resourceId)
  const [open, setOpen] = useState(false)
  const method = props.endpoint.auth_mode === 'per_user_oauth' ? 'oauth' : 'secret'
  // A flow ends in another window, and shows here as a newer credential.
  const [seen, setSeen] = useState(credential?.updated_at)
  if (seen !== credential?.updated_at) {
    setSeen(credential?.updated_at)
    if (credential?.status === 'connected') setOpen(false)
  }
  const Giving = method === 'oauth' ? OAuthDialog : SecretDialog
  return (
    <div className="flex min-h-10 flex-wrap items-center justify-end gap-x-2 rounded-lg bg-sunken py-1 pr-1 pl-2.5 text-sm">
      <p className="mr-auto flex items-center gap-2 py-1 text-muted">
        <KeyRound className="size-3.5" />
        {t(`credentials.yours.${method}`)}
        {data && <StatusBadge status={credential?.status ?? 'none'} />}
      </p>
      {!isPending && (
        <div className="flex gap-1">
          <Button variant={credential?.status === 'connected' ? 'ghost' : 'secondary'} onClick={() => setOpen(true)}>
            {t(`credentials.${credential ? 'replace' : 'give'}.${method}`)}
          </Button>
          {credential && <RevokeButton credential={credential} />}
        </div>
      )}
      {open && <Giving {...props} onClose={() => setOpen(false)} />}
    </div>
  )
}

function SecretDialog({ resourceId, endpoint, destination, onClose }: Props & { onClose: () => void }) {
  const { t } = useTranslation()
  const { help_url, placeholder } = secretSchemaOf(endpoint)
  return (
    <FormDialog
      title={t('credentials.secretTitle', { name: endpoint.name })}
      submitLabel={t('common.save')}
      actions={<HelpLink url={help_url} />}
      onSubmit={({ text }) => putSecret(resourceId, text('secret'))}
      onClose={onClose}
    >
      <Destination destination={destination} />
      <SecretField placeholder={placeholder} />
    </FormDialog>
  )
}

function OAuthDialog({ resourceId, endpoint, destination, onClose }: Props & { onClose: () => void }) {
  const { t } = useTranslation()
  const from = useConnectFrom(endpoint.environments)
  const oauth = useOAuth({ resource_id: resourceId, environment_id: from.environment_id })
  return (
    <Dialog title={t('credentials.oauthTitle', { name: endpoint.name })} onClose={onClose}>
      <div className="space-y-4">
        <Destination destination={destination} />
        <ConnectFrom {...from} hint={t('credentials.oauthFromHint')} />
        {oauth.progress}
        <div className="flex justify-end gap-2 pt-1">
          <Button onClick={onClose}>{t('common.cancel')}</Button>
          <Button variant="primary" busy={oauth.busy} onClick={oauth.open}>
            {t('credentials.give.oauth')}
          </Button>
        </div>
      </div>
    </Dialog>
  )
}
