import { useTranslation } from 'react-i18next'
import { FormDialog } from '@/ui/Dialog'
import type { Turn } from './state'
import type { Rewind } from './useRewind'

interface Props {
  rewind: Rewind
  turns: Turn[]
  onConfirm: (rewind: Rewind) => Promise<void>
  onClose: () => void
}

export function RewindDialog({ rewind, turns, onConfirm, onClose }: Props) {
  const { t } = useTranslation()
  const target = turns.findIndex((turn) => turn.invocationId === rewind.invocation_id)
  const later = target < 0 ? [] : turns.slice(target + 1)
  const count = later.filter((turn) => turn.events[0]?.detail.kind === 'user_message').length
  const retrying = rewind.query === undefined
  return (
    <FormDialog
      title={t(retrying ? 'rewind.retryQuestion' : 'rewind.editQuestion')}
      description={t(count > 0 ? 'rewind.replacesLater' : 'rewind.replacesReply', { count })}
      submitLabel={t(retrying ? 'rewind.retry' : 'rewind.confirm')}
      onSubmit={() => onConfirm(rewind)}
      onClose={onClose}
    />
  )
}
