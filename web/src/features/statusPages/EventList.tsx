import { useInfiniteQuery } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { call, type BodyOf } from '@/api/client'
import { joinDetails } from '@/features/settings/Section'
import { Button } from '@/ui/Button'
import { ErrorState, Skeleton } from '@/ui/States'
import { EventSummary } from './EventSummary'
import { PublishedMessage } from './Message'
import { REFRESH_MS, toEvent, type StatusEvent } from './pages'
import { useTimeText } from './useTimeText'

const PAGE_SIZE = 20

type Filters = BodyOf<'status-page/change/list'>

export function useEvents(filters: Filters) {
  const list = useInfiniteQuery({
    queryKey: ['status-page/change/list', filters],
    queryFn: ({ pageParam }) => call('status-page/change/list', { ...filters, p: pageParam, limit: PAGE_SIZE }),
    initialPageParam: 1,
    getNextPageParam: ({ total }, _pages, page) => (page * PAGE_SIZE < total ? page + 1 : undefined),
    refetchInterval: REFRESH_MS,
  })
  // One that was published between two pages pushes another onto both.
  const byId = new Map(list.data?.pages.flatMap((page) => page.changes).map((event) => [event.change_id, event]))
  return { list, events: [...byId.values()] }
}

export function EventList({ filters, empty }: { filters: Filters; empty: ReactNode }) {
  const { t } = useTranslation()
  const { list, events } = useEvents(filters)
  if (!list.data) return list.error ? <ErrorState error={list.error} onRetry={list.refetch} /> : <Skeleton />
  if (events.length === 0) return empty
  return (
    <>
      <ul className="divide-y">
        {events.map((event) => (
          <EventRow key={event.change_id} event={event} />
        ))}
      </ul>
      {list.hasNextPage && (
        <div className="border-t p-2 text-center">
          <Button variant="ghost" busy={list.isFetchingNextPage} onClick={() => list.fetchNextPage()}>
            {t('common.showMore')}
          </Button>
        </div>
      )}
    </>
  )
}

function EventRow({ event }: { event: StatusEvent }) {
  const timeText = useTimeText()
  const [latest] = event.updates
  return (
    <li className="space-y-2.5 p-4">
      <EventSummary
        title={
          <Link {...toEvent(event)} className="rounded-sm hover:underline">
            {event.title}
          </Link>
        }
        status={event.status}
        window={event.type === 'maintenance' ? event : undefined}
        components={event.affected_components}
      >
        {latest && <PublishedMessage update={latest} />}
      </EventSummary>
      {latest && <p className="text-xs text-muted">{joinDetails(timeText(latest.published_at), latest.person_name)}</p>}
    </li>
  )
}
