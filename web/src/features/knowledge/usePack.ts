import { useQuery } from '@tanstack/react-query'
import { useNavigate } from '@tanstack/react-router'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { useIsAdmin, useMe } from '@/api/queries'
import { SHARED, useTeamOptions } from '@/features/scope/scopes'
import { teamsQuery } from '@/features/settings/lists'
import type { Pack } from './packs'

/** Together, so that the page never has one pack and another's files. */
async function load(teamId: number) {
  const request = teamId === SHARED ? { scope: 'account' as const } : { scope: 'team' as const, team_ids: [teamId] }
  const [stored] = (await call('knowledge/pack/list', request)).packs
  return { stored, files: stored ? (await call('knowledge/file/list', { pack_id: stored.pack_id })).files : [] }
}

/** `pack` is null for a scope that the member can't see, and undefined until it is known. */
export function usePack(teamId: number): { pack: Pack | null | undefined; error: Error | null } {
  const { t } = useTranslation()
  const [me, isAdmin] = [useMe(), useIsAdmin()]
  const teams = useQuery({ ...teamsQuery, enabled: isAdmin })
  const teamName = useTeamOptions().find(({ value }) => value === teamId)?.label
  const { data, error } = useQuery({
    queryKey: ['knowledge/file/list', { teamId }],
    queryFn: () => load(teamId),
    staleTime: 0,
  })
  if (!data) return { pack: undefined, error }
  const { stored, files } = data
  const team_name = stored?.team_name ?? teamName ?? ''
  if (teamId !== SHARED && !team_name) return { pack: teams.isLoading ? undefined : null, error }
  const mayCreate = teamId === SHARED ? isAdmin : me.teams.some((team) => team.team_id === teamId)
  const pack = {
    id: stored?.pack_id ?? '',
    name: team_name || t('scope.shared'),
    team_id: teamId,
    team_name,
    enabled: true,
    can_edit: stored?.can_edit ?? mayCreate,
    can_move: stored?.can_move ?? false,
    files,
  }
  return { pack, error }
}

/** Goes to one of the pack's files, or with none to the pack. */
export function useOpenFile({ team_id }: Pack) {
  const navigate = useNavigate()
  return (file?: string, replace = false) => navigate({ to: '/knowledge', search: { team: team_id, file }, replace })
}
