import { useMe } from '@/api/queries'
import { DAY } from '@/lib/format'
import { tabStorage, useRemembered } from '@/lib/storage'

export const SCOPES = ['all', 'personal', 'team'] as const
export const TEAM_CHOICES = ['mine', 'selected'] as const
export const STATUSES = ['active', 'archived', 'all'] as const
export const ACTIVITIES = ['all', 'day', 'week', 'month'] as const
export const ACTIVITY_MS = { day: DAY, week: 7 * DAY, month: 30 * DAY }

export interface Filters {
  scope: (typeof SCOPES)[number]
  teams: (typeof TEAM_CHOICES)[number]
  teamIds: number[]
  status: (typeof STATUSES)[number]
  activity: (typeof ACTIVITIES)[number]
}

const DEFAULTS: Filters = { scope: 'all', teams: 'mine', teamIds: [], status: 'active', activity: 'all' }

/** The list's filters. They belong to the tab, and outlive a reload. */
export function useFilters() {
  const me = useMe()
  const [stored, store] = useRemembered(`filters.${me.person_id}`, tabStorage)
  const chosen: Filters = { ...DEFAULTS, ...(stored && JSON.parse(stored)) }
  // A team that was left can no longer be unticked, so it must not narrow the list.
  const filters = { ...chosen, teamIds: chosen.teamIds.filter((id) => me.teams.some((team) => team.team_id === id)) }
  return {
    filters,
    changed: (['scope', 'status', 'activity'] as const).some((name) => filters[name] !== DEFAULTS[name]),
    change: (changes: Partial<Filters>) => store(JSON.stringify({ ...filters, ...changes })),
    reset: () => store(''),
  }
}
