import { useQuery } from '@tanstack/react-query'
import { useNavigate } from '@tanstack/react-router'
import { useEffect, useEffectEvent, useRef } from 'react'
import { useTranslation } from 'react-i18next'
import type { SessionInfo } from '@/api/types'
import { useTitleAlert } from '@/lib/hooks'
import { refreshRows } from '../chats/rows'
import { useOpenSessionId } from '../useOpenSessionId'
import { onceInBrowser } from './once'
import { useNotifications } from './permission'
import { questionId, waitingQuery } from './waiting'

/** Polled, since a stream for each tab would use up the six connections that HTTP/1.1 gives a browser. */
const POLL_MS = 10_000

/** Tells of questions and approvals in the tab's title and by a notification, also while the tab is hidden. */
export function useQuestionAlerts(): void {
  const { t } = useTranslation()
  const navigate = useNavigate()
  const openId = useOpenSessionId()
  const { state } = useNotifications()
  const { data } = useQuery({ ...waitingQuery, refetchInterval: POLL_MS, refetchIntervalInBackground: true })
  const shown = useRef(new Map<string, Notification>())
  useTitleAlert(data?.total ? t('attention.title', { amount: data.total }) : '')

  const announce = useEffectEvent((session: SessionInfo) => {
    const tag = questionId(session)
    onceInBrowser(tag, () => {
      if (session.session_id === openId && !document.hidden && document.hasFocus()) return
      // A notification can be read on a locked screen.
      const body = session.incognito ? t('attention.incognitoChat') : session.session_name
      const notification = new Notification(t('attention.notification'), { body, tag })
      notification.onclick = () => {
        focus()
        notification.close()
        void navigate({ to: '/sessions/$sessionId', params: { sessionId: session.session_id } })
      }
      shown.current.set(tag, notification)
    })
  })

  useEffect(() => {
    const waiting = data?.sessions ?? []
    if (state === 'on') for (const session of waiting) announce(session)
    for (const [tag, notification] of shown.current) {
      if (waiting.some((session) => questionId(session) === tag)) continue
      notification.close()
      shown.current.delete(tag)
    }
  }, [data, state])

  // The rows would otherwise lag behind the count.
  const questions = data?.sessions.map(questionId).join() ?? ''
  useEffect(() => () => void refreshRows(), [questions])
}
