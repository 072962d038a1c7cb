import { useInfiniteQuery } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { useMe } from '@/api/queries'
import type { SessionInfo } from '@/api/types'
import { formatAge, formatTime } from '@/lib/format'
import { useNow } from '@/lib/hooks'
import { Spinner } from '@/ui/Spinner'
import { Skeleton } from '@/ui/States'
import { SIDEBAR_ROW } from './row'

const PAGE_SIZE = 20
const POLL_MS = { running: 3000, idle: 20_000 }

export function SessionList() {
  const { t } = useTranslation()
  const now = useNow(30_000)
  const list = useInfiniteQuery({
    queryKey: ['session/list'],
    queryFn: ({ pageParam: p }) => call('session/list', { app_name: 'ai-sre', p, limit: PAGE_SIZE }),
    initialPageParam: 1,
    getNextPageParam: (page, _, p) => (p * PAGE_SIZE < page.total ? p + 1 : undefined),
    refetchInterval: ({ state }) =>
      state.data?.pages.some((page) => page.sessions.some((session) => session.is_running))
        ? POLL_MS.running
        : POLL_MS.idle,
  })

  if (list.isPending) return <Skeleton />
  if (!list.data) {
    return (
      <p className="px-2.5 py-1 text-sm text-muted">
        {t('shell.chatsFailed')}{' '}
        <button type="button" className="link" onClick={() => list.refetch()}>
          {t('common.retry')}
        </button>
      </p>
    )
  }

  // New activity between two fetches moves a session from one page to the next.
  const sessions = new Map(list.data.pages.flatMap((page) => page.sessions).map((row) => [row.session_id, row]))
  if (sessions.size === 0) return <p className="px-2.5 py-1 text-sm text-muted">{t('shell.noChats')}</p>
  return (
    <>
      <ul className="space-y-px">
        {[...sessions.values()].map((session) => (
          <SessionRow key={session.session_id} session={session} now={now} />
        ))}
      </ul>
      {list.hasNextPage && (
        <button type="button" className={`${SIDEBAR_ROW} text-muted`} onClick={() => list.fetchNextPage()}>
          {t('common.showMore')}
          {list.isFetchingNextPage && <Spinner />}
        </button>
      )}
    </>
  )
}

function SessionRow({ session, now }: { session: SessionInfo; now: number }) {
  const { t, i18n } = useTranslation()
  const { timezone } = useMe()
  const name = session.session_name || t('session.untitled')
  const time = formatTime(session.updated_at, 'full', i18n.language, timezone)
  return (
    <li>
      <Link
        to="/sessions/$sessionId"
        params={{ sessionId: session.session_id }}
        title={[name, session.team_name, time].filter(Boolean).join('\n')}
        className={SIDEBAR_ROW}
      >
        <span className="flex-1 truncate">{name}</span>
        {session.is_running ? (
          <Spinner label={t('common.running')} className="size-3.5 text-accent" />
        ) : (
          <span className="shrink-0 text-xs font-normal text-muted">
            {formatAge(now - session.updated_at, i18n.language) ?? t('common.now')}
          </span>
        )}
      </Link>
    </li>
  )
}
