import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { browserZone } from '@/lib/format'
import { currentLanguage } from '@/locales'
import { TextField } from '@/ui/Field'
import { Form, type FormValues } from '@/ui/Form'
import { AuthLayout } from './AuthLayout'
import { EmailField, NameField, NewPasswordField } from './fields'
import { enterConsole, useLinkToken } from './link'

export function SetupPage() {
  const { t } = useTranslation()
  const token = useLinkToken()

  async function createOwner({ text }: FormValues) {
    await call('auth/setup', {
      token,
      account_name: text('account'),
      name: text('name'),
      email: text('email'),
      password: text('password'),
      language: currentLanguage(),
      timezone: browserZone(),
    })
    await enterConsole()
  }

  if (!token) return <AuthLayout title={t('auth.needsLink')} text={t('auth.needsLinkText')} />
  return (
    <AuthLayout title={t('auth.setUp')} text={t('auth.setUpText')}>
      <Form submitLabel={t('auth.createAccount')} wideButton onSubmit={createOwner}>
        <TextField
          label={t('account.name')}
          hint={t('account.nameHint')}
          name="account"
          autoComplete="organization"
          required
          maxLength={100}
        />
        <NameField />
        <EmailField autoComplete="username" />
        <NewPasswordField label={t('auth.password')} />
      </Form>
    </AuthLayout>
  )
}
