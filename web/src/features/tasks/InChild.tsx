import { useMemo, type ReactNode } from 'react'
import type { Task } from '@/api/types'
import { SessionContext, useSessionTools, type SessionTools } from '@/features/session/context'

/** What is inside belongs to a subagent's session. That is read-only, and its questions are answered through the root. */
export function InChild({ task, onAnswered, children }: { task: Task; onAnswered: () => void; children: ReactNode }) {
  const root = useSessionTools()
  const { task_id, child_session_id: session_id } = task
  const { share_token } = root.address
  // Apart from the rest, since a new address would start the child's stream again.
  const address = useMemo(() => ({ session_id, share_token }), [session_id, share_token])
  const tools = useMemo<SessionTools>(
    () => ({
      ...root,
      address,
      canContinue: false,
      answerTo: root.answerTo && { ...root.answerTo, task_id },
      fork: undefined,
      showEvidence: (choice) => root.showEvidence({ ...choice, address }),
      answered: onAnswered,
    }),
    [root, address, task_id, onAnswered],
  )
  return <SessionContext value={tools}>{children}</SessionContext>
}
