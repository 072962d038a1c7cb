import { Hand, Telescope } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { SessionInfo } from '@/api/types'
import { formatAge } from '@/lib/format'
import { Dot } from '@/ui/Dot'
import { Spinner } from '@/ui/Spinner'

/** The spinner alone; or else a wait for a person, tasks and unread replies; or else the age. */
export function Indicators({ session, unread, now }: { session: SessionInfo; unread: boolean; now: number }) {
  const { t, i18n } = useTranslation()
  const { is_running, needs_input, standing_tasks: count } = session
  if (is_running) return <Spinner label={t('common.running')} className="size-3.5 text-accent" />
  if (!needs_input && count === 0 && !unread) {
    return (
      <time
        dateTime={new Date(session.updated_at).toISOString()}
        className="shrink-0 text-xs text-muted group-hover:hidden"
      >
        {formatAge(now - session.updated_at, i18n.language) ?? t('common.now')}
      </time>
    )
  }
  return (
    <>
      {needs_input && <Hand role="img" aria-label={t('attention.needsYou')} className="text-warning" />}
      {count > 0 && (
        <span
          role="img"
          aria-label={t('chats.tasks', { count })}
          className="flex items-center gap-0.5 text-xs text-muted"
        >
          <Telescope className="size-3.5" />
          {count}
        </span>
      )}
      {unread && <Dot label={t('chats.unread')} className="mx-0.75" />}
    </>
  )
}
