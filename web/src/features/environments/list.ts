import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { call, type BodyOf } from '@/api/client'
import { refresh } from '@/api/queries'
import type { Schemas } from '@/api/types'

export type Environment = Schemas['EnvironmentInfo']
export type Issued = Schemas['IssuedEnvironment']
type Filters = BodyOf<'environment/list'>

const LARGEST_PAGE = 100
const POLL_MS = 5000

async function fetchAll(filters: Filters): Promise<Environment[]> {
  const rows: Environment[] = []
  for (let p = 1; ; p++) {
    const { environments, total } = await call('environment/list', { ...filters, p, limit: LARGEST_PAGE })
    rows.push(...environments)
    if (p * LARGEST_PAGE >= total) return rows
  }
}

export function useEnvironmentList(filters: Filters, { live = false } = {}) {
  return useQuery({
    queryKey: ['environment/list', 'filtered', filters],
    queryFn: () => fetchAll(filters),
    placeholderData: keepPreviousData,
    staleTime: 0,
    refetchInterval: live && POLL_MS,
  })
}

export const refreshEnvironments = () => refresh('environment/list')
