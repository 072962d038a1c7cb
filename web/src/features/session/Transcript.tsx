import { useMutation } from '@tanstack/react-query'
import { MessageSquare } from 'lucide-react'
import { useMemo, useState, type RefObject } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '@/ui/Button'
import { EmptyState } from '@/ui/States'
import { toastError } from '@/ui/Toasts'
import { LateDecisions } from './approvals/decisions'
import { filesOf, refsOf, UserMessage } from './cards/UserMessage'
import { Working } from './cards/Working'
import { splitPending, type SessionState } from './state'
import { inStretches, Stretch } from './Stretch'

interface Props {
  label: string
  state: SessionState
  /** The invocation id of a turn to point out. */
  marked: string
  /** Whether the older pages were fetched for a link, and not for reading. */
  passing: boolean
  viewRef: RefObject<HTMLElement | null>
  onLoadOlder: () => Promise<void>
}

export function Transcript({ label, state, marked, passing, viewRef, onLoadOlder }: Props) {
  const { t } = useTranslation()
  const older = useMutation({ mutationFn: () => onLoadOlder(), onError: toastError })
  const { starting } = splitPending(state)
  const { turns, running, draft } = state
  const [originId] = useState(turns[0]?.invocationId)
  const stretches = useMemo(() => inStretches(turns, originId), [turns, originId])
  return (
    <div role="log" aria-label={label} aria-busy={running} className="column space-y-6 py-6">
      {state.olderCursor && (
        <div className="text-center">
          <Button busy={older.isPending} onClick={() => older.mutate()}>
            {t('session.loadOlder')}
          </Button>
        </div>
      )}
      <LateDecisions value={state.lateDecisions}>
        {stretches.map(([number, stretch], index) => (
          <Stretch
            key={number}
            turns={stretch}
            viewRef={viewRef}
            passing={passing && number < 0}
            marked={marked}
            end={index === stretches.length - 1 ? { latest: !starting, running, draft } : undefined}
          />
        ))}
      </LateDecisions>
      {starting && (
        <div>
          <UserMessage text={starting.query} files={filesOf(starting)} refs={refsOf(starting)} />
          <Working />
        </div>
      )}
      {turns.length === 0 && !starting && <EmptyState icon={MessageSquare} title={t('session.empty')} />}
    </div>
  )
}
