import type { Task } from '@/api/types'
import { ApprovalCard } from '@/features/session/approvals/ApprovalCard'
import { QuestionCard } from '@/features/session/questions/QuestionCard'
import { InChild } from './InChild'

/** The question or the command that a subagent waits on. */
export function TaskRequest({ task, onAnswered }: { task: Task; onAnswered: () => void }) {
  if (!task.question) return null
  const { call_id: callId, questions, approval } = task.question
  return (
    <InChild key={callId} task={task} onAnswered={onAnswered}>
      {approval ? (
        <ApprovalCard item={{ kind: 'approval', callId, approval }} />
      ) : (
        <QuestionCard item={{ kind: 'question', callId, invocationId: '', questions }} />
      )}
    </InChild>
  )
}
