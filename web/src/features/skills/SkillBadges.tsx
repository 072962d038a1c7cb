import { useTranslation } from 'react-i18next'
import { ScopeBadge } from '@/features/scope/ScopeBadge'
import { Badge } from '@/ui/Badge'
import type { Skill } from './skills'

export function SkillBadges({ skill }: { skill: Skill }) {
  const { t } = useTranslation()
  const onlyVenue = skill.venues.length === 1 && (skill.venues[0] === 'cloud' ? 'sandboxOnly' : 'runnersOnly')
  return (
    <>
      {skill.builtin ? <Badge>{t('skills.builtin')}</Badge> : <ScopeBadge resource={skill} />}
      {onlyVenue && <Badge>{t(`skills.${onlyVenue}`)}</Badge>}
      {!skill.enabled && <Badge tone="warning">{t('scope.disabled')}</Badge>}
    </>
  )
}
