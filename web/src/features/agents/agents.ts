import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { call, type BodyOf, type DataOf } from '@/api/client'
import { allPages, refresh } from '@/api/queries'

export type Agent = DataOf<'a2a-agent/get'>

export function useAgentList(filters: BodyOf<'a2a-agent/list'>) {
  return useQuery({
    queryKey: ['a2a-agent/list', filters],
    queryFn: () => allPages(async (page) => (await call('a2a-agent/list', { ...filters, ...page })).items),
    placeholderData: keepPreviousData,
    staleTime: 0,
  })
}

/** A change to an agent may have revoked the member's credential for it. */
export const refreshAgents = () => refresh('a2a-agent/list', 'credential/list')
