import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { call, type DataOf } from '@/api/client'
import { queryClient } from '@/api/queries'
import type { SessionInfo } from '@/api/types'
import { ACTIVITY_MS, type Filters } from './filters'

type Rows = DataOf<'session/list'>

const ROWS_KEY = ['session/list', 'rows']
const LARGEST_PAGE = 100
const POLL_MS = { running: 3000, idle: 10_000 }

async function fetchRows(filters: Filters, keyword: string, count: number): Promise<Rows> {
  const { scope, teams, teamIds, status, activity } = filters
  const fetchPage = (p: number) =>
    call('session/list', {
      app_name: 'ai-sre',
      entry_kinds: ['web', 'im', 'api'],
      keyword,
      scope,
      status,
      team_ids: scope === 'team' && teams === 'selected' ? teamIds : [],
      updated_after: activity === 'all' ? 0 : Date.now() - ACTIVITY_MS[activity],
      p,
      limit: Math.min(count, LARGEST_PAGE),
      exact_total: false,
    })
  const sessions: SessionInfo[] = []
  let total = count
  for (let p = 1; (p - 1) * LARGEST_PAGE < Math.min(count, total); p++) {
    const page = await fetchPage(p)
    sessions.push(...page.sessions)
    total = page.total
  }
  // New activity between two fetches moves a session from one page to the next.
  const distinct = new Map(sessions.map((session) => [session.session_id, session]))
  return { sessions: [...distinct.values()].slice(0, count), total }
}

/** The first `count` sessions of the list, kept up to date. A `total` above that only says that there are more. */
export function useRows(filters: Filters, keyword: string, count: number) {
  return useQuery({
    queryKey: [...ROWS_KEY, filters, keyword, count],
    queryFn: () => fetchRows(filters, keyword, count),
    placeholderData: keepPreviousData,
    // A search may read whole conversations, so it isn't repeated.
    refetchInterval: ({ state }) =>
      !keyword && (state.data?.sessions.some((session) => session.is_running) ? POLL_MS.running : POLL_MS.idle),
  })
}

export function refreshRows(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ROWS_KEY })
}

export function showAsRead(sessionId: string): void {
  const read = (row: SessionInfo) => (row.session_id === sessionId ? { ...row, has_unread: false } : row)
  queryClient.setQueriesData<Rows>(
    { queryKey: ROWS_KEY, type: 'active' },
    (rows) => rows && { ...rows, sessions: rows.sessions.map(read) },
  )
}
