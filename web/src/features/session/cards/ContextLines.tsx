/** What the agent was given on the way. */
import { Users, WandSparkles } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { Schemas } from '@/api/types'
import { Part } from '../approvals/Request'

export const QUIET = 'flex gap-2 py-1 text-sm text-muted wrap-anywhere pointer-coarse:py-2'

export function MountLine({ detail }: { detail: Schemas['MountDetail'] }) {
  const { t } = useTranslation()
  return (
    <p className={QUIET}>
      <Users className="mt-0.5" />
      {t('given.mounted', { team: detail.team_name })}
    </p>
  )
}

export function SkillLine({ detail: { name, allowed_tools } }: { detail: Schemas['SkillDetail'] }) {
  const { t } = useTranslation()
  return (
    <p className={QUIET}>
      <WandSparkles className="mt-0.5" />
      <span className="min-w-0">
        {t('given.skill', { name })}
        {allowed_tools.length > 0 && ` · ${t('given.allowedTools')}`}
        {allowed_tools.map((tool, index) => (
          <Part key={index} text={tool} />
        ))}
      </span>
    </p>
  )
}
