import { useTranslation } from 'react-i18next'
import { MASK } from '@/features/environments/variables'
import { VERBATIM } from '@/ui/CodeField'
import { Disclosure } from '@/ui/Disclosure'
import { SelectField, TextField } from '@/ui/Field'
import type { Endpoint, EndpointDraft } from './endpoint'

const MODES = ['shared', 'per_user_secret', 'per_user_oauth'] as const

interface Props {
  draft: EndpointDraft
  onChange: (changed: Partial<EndpointDraft>) => void
  saved?: Endpoint
  /** Whether the destination has changed, so that no saved secret can be kept. */
  moved: boolean
  /** A program gets a secret in a variable, and can't use OAuth. */
  isProgram?: boolean
}

export function MemberAuthFields(props: Props) {
  const { t } = useTranslation()
  const { draft, onChange, isProgram } = props
  const { auth_mode, secret } = draft
  return (
    <div className="space-y-4">
      <SelectField
        label={t('credentials.mode')}
        hint={t(`credentials.modeHints.${auth_mode}`)}
        options={MODES.map((value) => ({
          value,
          label: t(`credentials.modes.${value}`),
          disabled: isProgram && value === 'per_user_oauth',
        }))}
        value={auth_mode}
        onChange={(mode) => onChange({ auth_mode: mode })}
      />
      {auth_mode === 'per_user_secret' && (
        <div className="grid gap-4 sm:grid-cols-2">
          <TextField
            label={t(isProgram ? 'credentials.variableName' : 'credentials.headerName')}
            hint={t(isProgram ? 'credentials.variableNameHint' : 'credentials.headerNameHint')}
            required
            maxLength={200}
            placeholder={isProgram ? 'API_TOKEN' : 'Authorization'}
            value={secret.header_name}
            onChange={({ target }) => onChange({ secret: { ...secret, header_name: target.value } })}
            {...VERBATIM}
          />
          <TextField
            label={t('credentials.helpUrl')}
            hint={t('credentials.helpUrlHint')}
            type="url"
            maxLength={2000}
            value={secret.help_url}
            onChange={({ target }) => onChange({ secret: { ...secret, help_url: target.value } })}
            {...VERBATIM}
          />
        </div>
      )}
      {auth_mode === 'per_user_oauth' && <OAuthClientFields {...props} />}
    </div>
  )
}

function OAuthClientFields({ draft: { oauth_client: client }, onChange, saved, moved }: Props) {
  const { t } = useTranslation()
  const hasSecret = Boolean(saved?.oauth_client.client_secret && client.client_id)
  const isKept = hasSecret && !moved && client.issuer === saved?.oauth_client.issuer
  const bound = (name: keyof typeof client) => ({
    ...VERBATIM,
    value: client[name],
    onChange: ({ target }: { target: HTMLInputElement }) =>
      onChange({ oauth_client: { ...client, [name]: target.value } }),
  })
  return (
    <Disclosure summary={t('credentials.client')} defaultOpen={Object.values(client).some(Boolean)}>
      <div className="mt-1 space-y-4 border-l pl-3">
        <p className="text-xs text-muted">{t('credentials.clientHint')}</p>
        <TextField label={t('credentials.issuer')} type="url" required={client.client_id !== ''} {...bound('issuer')} />
        <div className="grid gap-4 sm:grid-cols-2">
          <TextField label={t('credentials.clientId')} required={client.client_secret !== ''} {...bound('client_id')} />
          <TextField
            label={t('credentials.clientSecret')}
            type="password"
            placeholder={isKept ? MASK : hasSecret ? t('credentials.enterAgain') : ''}
            {...bound('client_secret')}
            autoComplete="new-password"
          />
        </div>
        <TextField label={t('credentials.scopes')} hint={t('credentials.scopesHint')} {...bound('scopes')} />
      </div>
    </Disclosure>
  )
}
