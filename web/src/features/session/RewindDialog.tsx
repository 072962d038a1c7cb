import { useTranslation } from 'react-i18next'
import { useTasks } from '@/features/tasks/context'
import { StopsTasks } from '@/features/tasks/StopsTasks'
import { startedBy } from '@/features/tasks/tasks'
import { FormDialog } from '@/ui/Dialog'
import type { Turn } from './state'
import type { Rewind } from './useRewind'

interface Props {
  rewind: Rewind
  turns: Turn[]
  onConfirm: (rewind: Rewind) => Promise<void>
  onClose: () => void
}

function beganWithMessage({ events: [first] }: Turn): boolean {
  return first?.detail.kind === 'user_message' && first.detail.source === 'person'
}

export function RewindDialog({ rewind, turns, onConfirm, onClose }: Props) {
  const { t } = useTranslation()
  const target = turns.findIndex((turn) => turn.invocationId === rewind.invocation_id)
  const later = target < 0 ? [] : turns.slice(target + 1)
  const count = later.filter(beganWithMessage).length
  const tasks = startedBy([rewind.invocation_id, ...later.map((turn) => turn.invocationId)], useTasks())
  const retrying = rewind.query === undefined
  return (
    <FormDialog
      title={t(retrying ? 'rewind.retryQuestion' : 'rewind.editQuestion')}
      description={t(count > 0 ? 'rewind.replacesLater' : 'rewind.replacesReply', { count })}
      submitLabel={t(retrying ? 'rewind.retry' : 'rewind.confirm')}
      onSubmit={() => onConfirm(rewind)}
      onClose={onClose}
    >
      <StopsTasks tasks={tasks} />
    </FormDialog>
  )
}
