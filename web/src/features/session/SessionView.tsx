import { ArrowDown } from 'lucide-react'
import { flushSync } from 'react-dom'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { useMe } from '@/api/queries'
import type { SessionPage } from '@/api/types'
import { Composer } from '@/features/composer/Composer'
import { sendMessage, type Outgoing } from '@/features/composer/send'
import { Page } from '@/features/shell/Page'
import { usePageTitle } from '@/lib/hooks'
import { IconButton } from '@/ui/Button'
import { Notice } from '@/ui/Notice'
import { QueueCard } from './QueueCard'
import { SessionHeader } from './SessionHeader'
import { SessionProblem } from './SessionProblem'
import { activeInvocation, splitPending } from './state'
import { Transcript } from './Transcript'
import { useFollowScroll } from './useFollowScroll'
import { fetchEvents, useSession } from './useSession'

export function SessionView({ snapshot }: { snapshot: SessionPage }) {
  const { t } = useTranslation()
  const me = useMe()
  const { state, dispatch, unreachable, refusal } = useSession(snapshot)
  const { viewRef, behind, follow, holdPosition } = useFollowScroll()
  const { session_id, session_name, can_continue } = state.info
  const title = session_name || t('session.untitled')
  const invocation_id = activeInvocation(state)
  usePageTitle(title)

  async function send(outgoing: Outgoing) {
    const message = await sendMessage(session_id, outgoing)
    dispatch({ type: 'accepted', message: { ...message, person_id: me.person_id } })
    follow()
  }

  async function loadOlder() {
    const page = await fetchEvents(session_id, state.olderCursor)
    const restorePosition = holdPosition()
    flushSync(() => dispatch({ type: 'older', page }))
    restorePosition()
  }

  if (state.deleted || refusal) return <SessionProblem error={refusal} />
  return (
    <Page header={<SessionHeader info={state.info} title={title} />}>
      <div ref={viewRef} className="relative min-h-0 flex-1 overflow-y-auto">
        <Transcript state={state} onLoadOlder={loadOlder} />
      </div>
      <div className="column relative space-y-2 pb-3 sm:pb-4">
        {behind && (
          <div className="absolute -top-11 left-1/2 -translate-x-1/2 rounded-lg bg-raised">
            <IconButton label={t('session.toLatest')} variant="secondary" onClick={follow}>
              <ArrowDown />
            </IconButton>
          </div>
        )}
        {unreachable && <Notice tone="warning">{t('session.reconnecting')}</Notice>}
        <QueueCard
          sessionId={session_id}
          messages={splitPending(state).queued}
          onWithdrawn={(invocationIds) => dispatch({ type: 'withdrawn', invocationIds })}
        />
        {can_continue ? (
          <Composer
            draftKey={session_id}
            placeholder={t(invocation_id ? 'composer.whileRunning' : 'composer.followUp')}
            onSend={send}
            onStop={invocation_id ? () => call('session/interrupt', { session_id, invocation_id }) : undefined}
          />
        ) : (
          <Notice>{t('session.readOnly')}</Notice>
        )}
      </div>
    </Page>
  )
}
