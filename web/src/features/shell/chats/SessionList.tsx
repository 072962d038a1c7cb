import { Tooltip } from '@base-ui/react/tooltip'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useNow } from '@/lib/hooks'
import { Spinner } from '@/ui/Spinner'
import { Skeleton } from '@/ui/States'
import { SIDEBAR_ROW } from '../row'
import { useFilters } from './filters'
import { useRows } from './rows'
import { SessionRow } from './SessionRow'

const ROWS = { atFirst: 20, more: 50 }
const NOTE = 'px-2.5 py-1 text-sm text-muted'
const QUIET_ROW = `${SIDEBAR_ROW} text-muted`

export function SessionList({ keyword }: { keyword: string }) {
  const { t } = useTranslation()
  const now = useNow(30_000)
  const { filters, changed, change, reset } = useFilters()
  const view = JSON.stringify([filters, keyword])
  const [extended, setExtended] = useState({ view, count: ROWS.atFirst })
  const count = extended.view === view ? extended.count : ROWS.atFirst
  const list = useRows(filters, keyword, count)

  if (list.isPending) return <Skeleton />
  if (!list.data) {
    return (
      <p role="status" className={NOTE}>
        {t('chats.failed')}{' '}
        <button type="button" className="link" onClick={() => list.refetch()}>
          {t('common.retry')}
        </button>
      </p>
    )
  }

  const { sessions, total } = list.data
  const narrowed = keyword !== '' || changed
  const more = sessions.length < total
  return (
    <>
      <p role="status" className={total > 0 ? 'sr-only' : NOTE}>
        {total === 0 && t(narrowed ? 'chats.noMatch' : 'chats.none')}
        {total > 0 && narrowed && t(more ? 'chats.foundMore' : 'chats.found', { count: sessions.length })}
      </p>
      <Tooltip.Provider>
        <ul aria-busy={list.isPlaceholderData} className="space-y-px">
          {sessions.map((session) => (
            <SessionRow key={session.session_id} session={session} keyword={keyword} now={now} />
          ))}
        </ul>
      </Tooltip.Provider>
      {more && (
        <button type="button" className={QUIET_ROW} onClick={() => setExtended({ view, count: count + ROWS.more })}>
          {t('common.showMore')}
          {list.isPlaceholderData && <Spinner />}
        </button>
      )}
      {keyword && filters.status === 'active' && (
        <button type="button" className={`${SIDEBAR_ROW} text-accent`} onClick={() => change({ status: 'all' })}>
          {t('chats.searchArchived')}
        </button>
      )}
      {total === 0 && changed && (
        <button type="button" className={`${SIDEBAR_ROW} text-accent`} onClick={reset}>
          {t('chats.resetFilters')}
        </button>
      )}
    </>
  )
}
