import { useTranslation } from 'react-i18next'

export function DataSourcesPage() {
  const { t } = useTranslation()
  return <h1>{t('dataSources.title')}</h1>
}
