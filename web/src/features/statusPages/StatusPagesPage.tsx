import { useTranslation } from 'react-i18next'

export function StatusPagesPage() {
  const { t } = useTranslation()
  return <h1>{t('statusPages.title')}</h1>
}
