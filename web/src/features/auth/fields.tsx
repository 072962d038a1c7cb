import { useTranslation } from 'react-i18next'
import { TextField } from '@/ui/Field'

export function NameField({ defaultValue }: { defaultValue?: string }) {
  const { t } = useTranslation()
  return (
    <TextField
      label={t('auth.yourName')}
      name="name"
      autoComplete="name"
      required
      maxLength={100}
      defaultValue={defaultValue}
    />
  )
}

/** Not of type "email", which refuses addresses that the server accepts, such as those with non-ASCII letters. */
export function EmailField(props: { autoComplete: string; value?: string; readOnly?: boolean }) {
  const { t } = useTranslation()
  return (
    <TextField
      label={t('auth.email')}
      name="email"
      inputMode="email"
      autoCapitalize="none"
      spellCheck={false}
      required
      {...props}
    />
  )
}

export function NewPasswordField({ label }: { label: string }) {
  const { t } = useTranslation()
  return (
    <TextField
      label={label}
      hint={t('auth.passwordHint')}
      name="password"
      type="password"
      autoComplete="new-password"
      required
      minLength={8}
      maxLength={256}
    />
  )
}
