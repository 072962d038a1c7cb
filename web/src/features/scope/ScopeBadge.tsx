import { Building2, Users } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { Badge } from '@/ui/Badge'
import { SHARED, type Scoped } from './scopes'

export function ScopeBadge({ resource }: { resource: Scoped }) {
  const { t } = useTranslation()
  const shared = resource.team_id === SHARED
  return (
    <Badge>
      {shared ? <Building2 /> : <Users />}
      <span className="max-w-40 truncate">{shared ? t('scope.shared') : resource.team_name}</span>
    </Badge>
  )
}
