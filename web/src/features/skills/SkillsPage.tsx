import { useTranslation } from 'react-i18next'

export function SkillsPage() {
  const { t } = useTranslation()
  return <h2>{t('skills.title')}</h2>
}
