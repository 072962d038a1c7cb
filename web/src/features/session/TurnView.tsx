import { CircleStop } from 'lucide-react'
import { memo, useMemo } from 'react'
import { useTranslation } from 'react-i18next'
import { useMe } from '@/api/queries'
import { FindingsCard } from '@/features/findings/FindingsCard'
import { Badge } from '@/ui/Badge'
import { Answer, BuiltinLabel } from './cards/Answer'
import { ItemCard } from './cards/ItemCard'
import { UserMessage } from './cards/UserMessage'
import { outline, withDraft } from './outline'
import type { Draft, Turn } from './state'
import { Trail } from './Trail'

interface Props {
  turn: Turn
  latest: boolean
  running: boolean
  draft: Draft | null
}

export const TurnView = memo(function TurnView({ turn, latest, running, draft }: Props) {
  const { t } = useTranslation()
  const me = useMe()
  const settled = useMemo(() => outline(turn.events, running), [turn.events, running])
  const { question, trail, warnings, answer, report, interrupted, durationMs } = withDraft(settled, draft)
  return (
    <article data-latest={latest || undefined} className="space-y-4">
      {question && (
        <UserMessage
          text={question.text}
          files={question.files}
          author={question.personId === me.person_id ? undefined : question.personName}
        />
      )}
      <Trail
        items={trail}
        running={running}
        answered={answer !== undefined}
        startedAt={turn.events[0]?.created_at}
        durationMs={durationMs}
      />
      {warnings.map((item, index) => (
        <ItemCard key={index} item={item} live={running} />
      ))}
      {(answer || report || interrupted) && (
        <div data-conclusion className="space-y-4">
          {answer?.builtin && <BuiltinLabel />}
          {answer && !answer.builtin && <Answer answer={answer} />}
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
          {answer?.builtin && <Answer answer={answer} />}
        </div>
      )}
    </article>
  )
})
