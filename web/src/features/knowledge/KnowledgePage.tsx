import { useTranslation } from 'react-i18next'

export function KnowledgePage() {
  const { t } = useTranslation()
  return <h2>{t('knowledge.title')}</h2>
}
