import { queryOptions, useQuery } from '@tanstack/react-query'
import { call, type DataOf } from '@/api/client'
import type { SessionInfo } from '@/api/types'

const NONE: DataOf<'session/list'> = { sessions: [], total: 0 }

export const waitingQuery = queryOptions({
  queryKey: ['session/list', 'waiting'],
  queryFn: () => call('session/list', { app_name: 'ai-sre', needs_input: true, limit: 100 }),
  // In a hidden tab a retry is held back until the tab is shown, and so is every poll after it.
  retry: false,
})

/** The sessions that wait for a person, whatever the list is filtered by. */
export function useWaitingSessions() {
  return useQuery(waitingQuery).data ?? NONE
}

export function questionId(session: SessionInfo): string {
  return `${session.session_id}:${session.asked_at}`
}
