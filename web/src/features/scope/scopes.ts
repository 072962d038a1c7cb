import { useQuery } from '@tanstack/react-query'
import { useTranslation } from 'react-i18next'
import { useIsAdmin, useMe } from '@/api/queries'
import { teamsQuery } from '@/features/settings/lists'

/** The `team_id` of what belongs to the whole account. */
export const SHARED = 0

/** What the server says of every resource that belongs to the account or to a team. */
export interface Scoped {
  name: string
  team_id: number
  team_name: string
  enabled: boolean
  can_edit: boolean
  can_move: boolean
}

/** The teams whose resources the member can look at: all of them for an admin. */
export function useTeamOptions() {
  const me = useMe()
  const isAdmin = useIsAdmin()
  const everyTeam = useQuery({ ...teamsQuery, enabled: isAdmin }).data
  return ((isAdmin && everyTeam) || me.teams).map((team) => ({ value: team.team_id, label: team.team_name }))
}

/** Where the member may move a resource to. */
export function useTargetScopes() {
  const { t } = useTranslation()
  const teams = useTeamOptions()
  return useIsAdmin() ? [{ value: SHARED, label: t('scope.shared') }, ...teams] : teams
}

/** Where the member may create a resource. Empty for a member who is in no team. */
export function useEditableScopes() {
  const { teams } = useMe()
  return useTargetScopes().filter(({ value }) => value === SHARED || teams.some((team) => team.team_id === value))
}

export function useDefaultScope(): number {
  return useEditableScopes()[0]?.value ?? SHARED
}

/** Why the member can't change it. */
export function useReadOnlyReason(resource?: Scoped): string {
  const { t } = useTranslation()
  return resource?.team_id ? t('scope.readOnlyTeam', { team: resource.team_name }) : t('scope.readOnly')
}
