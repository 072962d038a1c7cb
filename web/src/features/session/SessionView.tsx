import { ArrowDown } from 'lucide-react'
import { useMemo, useRef, useState } from 'react'
import { flushSync } from 'react-dom'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { useMe } from '@/api/queries'
import type { SessionPage } from '@/api/types'
import { Composer } from '@/features/composer/Composer'
import { sendMessage, type Outgoing } from '@/features/composer/send'
import { Page } from '@/features/shell/Page'
import { VersionNotice } from '@/features/shell/VersionNotice'
import { usePageTitle } from '@/lib/hooks'
import { IconButton } from '@/ui/Button'
import { Notice } from '@/ui/Notice'
import type { SessionAddress } from './address'
import { EvidenceDialog, type EvidenceChoice } from './citations/EvidenceDialog'
import { SessionContext, type SessionTools } from './context'
import { ForkDialog } from './ForkDialog'
import { SessionHeader } from './header/SessionHeader'
import { QueueCard } from './QueueCard'
import { RewindDialog } from './RewindDialog'
import { SessionProblem } from './SessionProblem'
import { SharedNotice } from './SharedNotice'
import { activeInvocation, splitPending } from './state'
import { Transcript } from './Transcript'
import { useFollowScroll } from './useFollowScroll'
import { useRewind } from './useRewind'
import { fetchEvents, useSession } from './useSession'
import { useTurnLink } from './useTurnLink'

export function SessionView({ address, snapshot }: { address: SessionAddress; snapshot: SessionPage }) {
  const session = useSession(address, snapshot)
  if (session.state.deleted || session.refusal) {
    return <SessionProblem error={session.refusal} byLink={address.share_token !== ''} />
  }
  return <Conversation address={address} snapshot={snapshot} {...session} />
}

type Props = { address: SessionAddress; snapshot: SessionPage } & ReturnType<typeof useSession>

function Conversation({ address, snapshot, state, dispatch, unreachable }: Props) {
  const { t } = useTranslation()
  const { person_id } = useMe()
  const { session_id, session_name, can_continue, needs_input } = state.info
  const { viewRef, behind, follow, reveal, holdPosition } = useFollowScroll()
  const { linked, seeking } = useTurnLink(state, loadOlder, reveal)
  const { queued } = splitPending(state)
  const { edit, retry, ...rewinding } = useRewind(session_id, queued.length > 0, follow)
  const [forkFrom, setForkFrom] = useState<string>()
  const [evidence, setEvidence] = useState<EvidenceChoice>()
  const footer = useRef<HTMLDivElement>(null)
  const title = session_name || t('session.untitled')
  const invocation_id = activeInvocation(state)
  usePageTitle(title)

  const tools = useMemo<SessionTools>(
    () => ({
      address,
      readerId: person_id,
      canContinue: can_continue,
      edit,
      retry,
      fork: setForkFrom,
      showEvidence: setEvidence,
      answered() {
        follow()
        // On a touch screen, that would bring the keyboard up over the reply.
        if (matchMedia('(pointer: fine)').matches) footer.current?.querySelector('textarea')?.focus()
      },
    }),
    [address, person_id, can_continue, edit, retry, setForkFrom, setEvidence, follow],
  )

  async function send(outgoing: Outgoing) {
    const message = await sendMessage(session_id, outgoing)
    dispatch({ type: 'accepted', message: { ...message, person_id } })
    follow()
  }

  async function loadOlder(limit?: number) {
    const cursor = state.olderCursor
    const page = await fetchEvents(address, cursor, limit)
    const restorePosition = holdPosition()
    flushSync(() => dispatch({ type: 'older', cursor, page }))
    restorePosition()
  }

  const whenIdle = needs_input ? 'questions.placeholder' : 'composer.followUp'
  return (
    <Page header={<SessionHeader info={state.info} title={title} feedback={snapshot.feedback} />}>
      <div ref={viewRef} className="relative min-h-0 flex-1 overflow-y-auto">
        <SessionContext value={tools}>
          <Transcript
            state={state}
            marked={rewinding.editing?.key ?? linked}
            passing={linked !== ''}
            viewRef={viewRef}
            onLoadOlder={loadOlder}
          />
        </SessionContext>
      </div>
      <div ref={footer} className="column relative space-y-2 pb-3 sm:pb-4">
        {behind && (
          <div className="absolute -top-11 left-1/2 -translate-x-1/2 rounded-lg bg-raised">
            <IconButton label={t('session.toLatest')} variant="secondary" onClick={follow}>
              <ArrowDown />
            </IconButton>
          </div>
        )}
        {seeking && <Notice>{t('session.seeking')}</Notice>}
        {unreachable && <Notice tone="warning">{t('session.reconnecting')}</Notice>}
        <VersionNotice />
        <QueueCard
          sessionId={session_id}
          messages={queued}
          onWithdrawn={(invocationIds) => dispatch({ type: 'withdrawn', invocationIds })}
        />
        {can_continue ? (
          <Composer
            commands
            draftKey={session_id}
            placeholder={t(invocation_id ? 'composer.whileRunning' : whenIdle)}
            editing={rewinding.editing}
            onSend={send}
            onStop={invocation_id ? () => call('session/interrupt', { session_id, invocation_id }) : undefined}
          />
        ) : (
          <SharedNotice onFork={() => setForkFrom('')} />
        )}
      </div>
      {evidence && <EvidenceDialog address={address} choice={evidence} onClose={() => setEvidence(undefined)} />}
      {rewinding.unconfirmed && (
        <RewindDialog
          rewind={rewinding.unconfirmed}
          turns={state.turns}
          onConfirm={rewinding.send}
          onClose={rewinding.dismiss}
        />
      )}
      {forkFrom !== undefined && (
        <ForkDialog
          address={address}
          info={state.info}
          invocationId={forkFrom}
          running={state.running}
          onClose={() => setForkFrom(undefined)}
        />
      )}
    </Page>
  )
}
