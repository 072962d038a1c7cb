import { useTranslation } from 'react-i18next'

export function McpPage() {
  const { t } = useTranslation()
  return <h2>{t('mcp.title')}</h2>
}
