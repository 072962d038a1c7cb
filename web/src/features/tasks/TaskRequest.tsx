import type { Task } from '@/api/types'
import { ApprovalCard } from '@/features/session/approvals/ApprovalCard'
import { AuthorizationCard } from '@/features/session/authorization/AuthorizationCard'
import { askedItem } from '@/features/session/outline'
import { QuestionCard } from '@/features/session/questions/QuestionCard'
import { InChild } from './InChild'

/** The answer, approval or credential that a subagent waits for. */
export function TaskRequest({ task, onAnswered }: { task: Task; onAnswered: () => void }) {
  const { question } = task
  if (!question) return null
  const item = askedItem(question, task.asked_at)
  return (
    <InChild key={`${question.call_id} ${question.number}`} task={task} onAnswered={onAnswered}>
      {item.kind === 'approval' && <ApprovalCard item={item} />}
      {item.kind === 'authorization' && <AuthorizationCard item={item} />}
      {item.kind === 'question' && <QuestionCard item={item} />}
    </InChild>
  )
}
