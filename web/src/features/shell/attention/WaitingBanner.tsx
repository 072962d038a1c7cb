import { Link } from '@tanstack/react-router'
import { Bell, Hand } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { IconButton } from '@/ui/Button'
import { SIDEBAR_ROW } from '../row'
import { useOpenSessionId } from '../useOpenSessionId'
import { useNotifications } from './permission'
import { useWaitingSessions } from './waiting'

/** Leads to each waiting session in turn, including those that the list's filters hide. */
export function WaitingBanner() {
  const { t } = useTranslation()
  const { sessions, total } = useWaitingSessions()
  const openId = useOpenSessionId()
  const notifications = useNotifications()
  const next = sessions[sessions.findIndex((session) => session.session_id === openId) + 1] ?? sessions[0]
  return (
    <div role="status">
      {next && (
        <div className="mx-2 mb-2 flex items-center rounded-lg bg-warning-soft">
          <Link
            to="/sessions/$sessionId"
            params={{ sessionId: next.session_id }}
            className={`${SIDEBAR_ROW} font-medium text-warning aria-[current=page]:bg-transparent!`}
          >
            <Hand />
            {t('attention.waiting', { count: total })}
          </Link>
          {notifications.state === 'unasked' && (
            <IconButton label={t('attention.notifyMe')} onClick={() => notifications.turn(true)}>
              <Bell />
            </IconButton>
          )}
        </div>
      )}
    </div>
  )
}
