import { useTranslation } from 'react-i18next'
import { VERBATIM } from '@/ui/CodeField'
import { TextField } from '@/ui/Field'

/** The form's `text('secret')` gives it. */
export function SecretField({ placeholder }: { placeholder?: string }) {
  const { t } = useTranslation()
  return (
    <TextField
      label={t('credentials.secret')}
      hint={t('credentials.secretHint')}
      name="secret"
      type="password"
      required
      placeholder={placeholder}
      {...VERBATIM}
      // With "off", a browser would fill in the member's Midwatch password, to be sent to the service.
      autoComplete="new-password"
    />
  )
}

export function HelpLink({ url }: { url: string }) {
  const { t } = useTranslation()
  if (!url) return null
  return (
    <a href={url} target="_blank" rel="noreferrer" className="link mr-auto self-center text-sm">
      {t('credentials.help')}
    </a>
  )
}
