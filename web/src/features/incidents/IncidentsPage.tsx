import { useTranslation } from 'react-i18next'

export function IncidentsPage() {
  const { t } = useTranslation()
  return <h1>{t('incidents.title')}</h1>
}
