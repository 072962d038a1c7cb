/** Each shows only where it can matter, or while it is on. */
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { SwitchField } from '@/ui/Field'
import type { EndpointDraft } from './endpoint'

interface Props<Draft = EndpointDraft> {
  url: string
  draft: Draft
  onChange: (changed: Partial<Draft>) => void
}

const LOOPBACK = /^(localhost|127(\.\d+){3}|\[::1\])$/

export function PlainOAuthSwitch({ url, draft, onChange }: Props) {
  const { t } = useTranslation()
  // OAuth sends the browser back here, so this address counts too.
  const isServedPlain = location.protocol === 'http:' && !LOOPBACK.test(location.hostname)
  if (draft.auth_mode !== 'per_user_oauth') return null
  return (
    <InsecureSwitch
      label={t('credentials.plainOAuth')}
      hint={t(isServedPlain ? 'credentials.servedPlainHint' : 'credentials.plainOAuthHint')}
      applies={isServedPlain || [url, draft.oauth_client.issuer].some((each) => /^\s*http:/i.test(each))}
      checked={draft.allow_insecure_oauth_http}
      onChange={(checked) => onChange({ allow_insecure_oauth_http: checked })}
    />
  )
}

export function SkipTlsSwitch({ url, draft, onChange }: Props<Pick<EndpointDraft, 'allow_insecure_tls_skip_verify'>>) {
  const { t } = useTranslation()
  return (
    <InsecureSwitch
      label={t('credentials.skipTls')}
      hint={t('credentials.skipTlsHint')}
      applies={/^\s*https:/i.test(url)}
      checked={draft.allow_insecure_tls_skip_verify}
      onChange={(checked) => onChange({ allow_insecure_tls_skip_verify: checked })}
    />
  )
}

function InsecureSwitch(props: {
  label: string
  hint: string
  applies: boolean
  checked: boolean
  onChange: (checked: boolean) => void
}) {
  const { applies, ...field } = props
  // It doesn't vanish from under the hand that turns it off.
  const [wasOn] = useState(field.checked)
  if (!applies && !field.checked && !wasOn) return null
  return <SwitchField risky {...field} />
}
