import { CircleStop } from 'lucide-react'
import { memo, useMemo } from 'react'
import { useTranslation } from 'react-i18next'
import { PresentedFiles } from '@/features/artifacts/PresentedFiles'
import { FindingsCard } from '@/features/findings/FindingsCard'
import { ReportLine } from '@/features/tasks/ReportLine'
import { Badge } from '@/ui/Badge'
import { Answer, BuiltinLabel } from './cards/Answer'
import { Compacting } from './cards/Compaction'
import { ForkDivider } from './cards/ForkDivider'
import { ItemCard } from './cards/ItemCard'
import { TodoBadge } from './cards/TodoBadge'
import { MessageActions, UserMessage } from './cards/UserMessage'
import { Working } from './cards/Working'
import { useSessionTools } from './context'
import { outline, withDraft } from './outline'
import type { Draft, Turn } from './state'
import { Trail } from './Trail'

interface Props {
  turn: Turn
  latest: boolean
  running: boolean
  /** Whether it is being edited, or a link led to it. */
  marked: boolean
  draft: Draft | null
}

export const TurnView = memo(function TurnView({ turn, latest, running, marked, draft }: Props) {
  const { t } = useTranslation()
  const { address, readerId, canContinue } = useSessionTools()
  const { invocationId, events } = turn
  const settled = useMemo(() => outline(events, running), [events, running])
  const shown = withDraft(settled, draft)
  const { reports, prompt, trail, warnings, answer, report, todos, presented, compacting, fork, interrupted } = shown
  if (fork) return <ForkDivider fork={fork} />

  const hasWork = !latest || running || answer !== undefined || trail.some((item) => item.kind !== 'model_retry')
  return (
    <article data-turn={invocationId} tabIndex={-1} className="space-y-4 outline-none">
      {reports.length > 0 && (
        <div>
          {reports.map((each) => (
            <ReportLine key={each.report_id} report={each} />
          ))}
        </div>
      )}
      {prompt && (
        <UserMessage
          text={prompt.text}
          files={prompt.files}
          refs={prompt.refs}
          author={prompt.fromParent ? t('tasks.prompt') : prompt.personId === readerId ? undefined : prompt.personName}
          marked={marked}
        >
          <MessageActions invocationId={invocationId} prompt={prompt} hasWork={hasWork} />
        </UserMessage>
      )}
      <Trail items={trail} running={running} answered={answer !== undefined} durationMs={shown.durationMs}>
        {todos && todos.length > 0 && <TodoBadge todos={todos} live={running} latest={latest} />}
        {compacting && <Compacting {...compacting} />}
        {running && !answer && !compacting && <Working since={shown.activeSince} />}
      </Trail>
      {warnings.map((item, index) => (
        <ItemCard key={index} item={item} live={running} />
      ))}
      {presented.length > 0 && (
        <PresentedFiles files={presented} shareToken={address.share_token} readOnly={!canContinue} />
      )}
      {(answer || report || interrupted) && (
        <div data-conclusion className="space-y-4">
          {answer?.builtin && <BuiltinLabel />}
          {answer && !answer.builtin && <Answer answer={answer} invocationId={invocationId} />}
          {interrupted && (
            <div>
              <Badge tone="warning">
                <CircleStop />
                {t('session.interrupted')}
              </Badge>
            </div>
          )}
          {report && <FindingsCard report={report} />}
          {/* Built-in analysis puts the findings in words, so the findings themselves lead. */}
          {answer?.builtin && <Answer answer={answer} invocationId={invocationId} />}
        </div>
      )}
    </article>
  )
})
