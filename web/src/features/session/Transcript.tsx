import { useMutation } from '@tanstack/react-query'
import { MessageSquare } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { Button } from '@/ui/Button'
import { EmptyState } from '@/ui/States'
import { toastError } from '@/ui/Toasts'
import { filesOf, UserMessage } from './cards/UserMessage'
import { Working } from './cards/Working'
import { splitPending, type SessionState } from './state'
import { TurnView } from './TurnView'

interface Props {
  state: SessionState
  /** The invocation id of a turn to point out. */
  marked: string
  onLoadOlder: () => Promise<void>
}

export function Transcript({ state, marked, onLoadOlder }: Props) {
  const { t } = useTranslation()
  const older = useMutation({ mutationFn: () => onLoadOlder(), onError: toastError })
  const { starting } = splitPending(state)
  const last = state.turns.at(-1)
  return (
    <div role="log" aria-label={t('session.transcript')} aria-busy={state.running} className="column space-y-6 py-6">
      {state.olderCursor && (
        <div className="text-center">
          <Button busy={older.isPending} onClick={() => older.mutate()}>
            {t('session.loadOlder')}
          </Button>
        </div>
      )}
      {state.turns.map((turn) => (
        <TurnView
          key={turn.invocationId}
          turn={turn}
          latest={turn === last && !starting}
          running={turn === last && state.running}
          marked={turn.invocationId === marked}
          draft={turn === last ? state.draft : null}
        />
      ))}
      {starting && (
        <div>
          <UserMessage text={starting.query} files={filesOf(starting)} />
          <Working />
        </div>
      )}
      {!last && !starting && <EmptyState icon={MessageSquare} title={t('session.empty')} />}
    </div>
  )
}
