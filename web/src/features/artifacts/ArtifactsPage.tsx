import { useTranslation } from 'react-i18next'
import { Page } from '@/features/shell/Page'
import { usePageTitle } from '@/lib/hooks'

export function ArtifactsPage() {
  const { t } = useTranslation()
  usePageTitle(t('artifacts.title'))
  return <Page header={<h1 className="font-medium">{t('artifacts.title')}</h1>}>{null}</Page>
}
