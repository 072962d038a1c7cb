import { keepPreviousData, useInfiniteQuery, useQuery } from '@tanstack/react-query'
import { useTranslation } from 'react-i18next'
import type { Route } from '@/api/client'
import { refresh } from '@/api/queries'
import type { Schemas } from '@/api/types'
import { teamsQuery } from '@/features/settings/lists'
import { useDebounced } from '@/lib/hooks'
import { tabStorage, useRemembered } from '@/lib/storage'

export type Incident = Schemas['IncidentInfo']
export type IncidentDetail = Schemas['IncidentDetail']
export type Severity = Incident['severity']

export const SEVERITIES = ['Critical', 'Warning', 'Info'] as const satisfies Severity[]

export const DEFAULT_DAYS = 30

/** Alerts arrive by webhook, and nothing tells these pages. */
export const LIVE = { staleTime: 0, refetchInterval: 10_000 }

export const refreshIncidents = () => refresh('incident/get', 'incident/list', 'incident/timeline', 'alert/list')

interface Paging<Request, Row> {
  route: Route
  request: Request
  fetch: (request: Request & { p: number; limit: number }) => Promise<{ rows: Row[]; total: number }>
  idOf: (row: Row) => string | number
  limit?: number
}

export type Pages<Row> = ReturnType<typeof usePages<object, Row>>

export function usePages<Request extends object, Row>({
  route,
  request,
  fetch,
  idOf,
  limit = 20,
}: Paging<Request, Row>) {
  const query = useInfiniteQuery({
    queryKey: [route, 'pages', request, limit],
    queryFn: ({ pageParam }) => fetch({ ...request, p: pageParam, limit }),
    initialPageParam: 1,
    getNextPageParam: ({ total }, _pages, page) => (page * limit < total ? page + 1 : undefined),
    placeholderData: keepPreviousData,
    ...LIVE,
  })
  // A row that arrives between two pages pushes another onto both.
  const rows = new Map(query.data?.pages.flatMap((page) => page.rows).map((row) => [idOf(row), row]))
  return { query, rows: [...rows], total: query.data?.pages[0]?.total }
}

/** Kept by the tab, so that Back from a row returns to the same list. */
export function useFilter(name: string) {
  return useRemembered(`incidents.${name}`, tabStorage)
}

export function useKeywords(list: string) {
  const [value, onChange] = useFilter(list)
  return { query: useDebounced(value.trim()), box: { value, onChange, maxLength: 200 } }
}

/** An incident may be given to any team, or to none. */
export function useTeamChoices() {
  const { t } = useTranslation()
  const teams = useQuery(teamsQuery).data ?? []
  return [
    { value: '0', label: t('incidents.noTeam') },
    ...teams.map(({ team_id, team_name }) => ({ value: String(team_id), label: team_name })),
  ]
}
