import { useTranslation } from 'react-i18next'
import { TextField } from '@/ui/Field'

export function NameField(props: { defaultValue?: string; hint?: string }) {
  const { t } = useTranslation()
  return <TextField label={t('common.name')} name="name" autoComplete="off" required maxLength={100} {...props} />
}
