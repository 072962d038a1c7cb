import { useState } from 'react'
import { useDebounced } from '@/lib/hooks'
import { SHARED } from './scopes'

export interface ScopeFilters {
  query: string
  /** A team's id, or SHARED. Null for every scope. */
  teamId: number | null
}

const NO_FILTERS: ScopeFilters = { query: '', teamId: null }

function scopeRequest(teamId: number | null) {
  if (teamId === null) return { scope: 'all' as const }
  return teamId === SHARED ? { scope: 'account' as const } : { scope: 'team' as const, team_ids: [teamId] }
}

/** `request` holds the fields that every list of scoped resources takes. */
export function useScopeFilters() {
  const [filters, setFilters] = useState(NO_FILTERS)
  const query = useDebounced(filters.query.trim())
  return {
    filters,
    setFilters,
    clear: () => setFilters(NO_FILTERS),
    isFiltered: query !== '' || filters.teamId !== null,
    request: { query, ...scopeRequest(filters.teamId) },
  }
}
