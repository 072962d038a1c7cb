import { useMutation } from '@tanstack/react-query'
import { ListOrdered, Paperclip, Pencil, X } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { useMe } from '@/api/queries'
import type { PendingMessage } from '@/api/types'
import { bundles } from '@/features/composer/bundles'
import { CapsuleList } from '@/features/references/CapsuleList'
import { Button, IconButton } from '@/ui/Button'
import { DisclosureButton } from '@/ui/Disclosure'
import { toastError } from '@/ui/Toasts'
import { filesOf, refsOf } from './cards/UserMessage'
import { QueueEditor } from './QueueEditor'

interface Props {
  sessionId: string
  messages: PendingMessage[]
  onWithdrawn: (invocationIds: string[]) => void
}

export function QueueCard({ sessionId: session_id, messages, onWithdrawn }: Props) {
  const { t } = useTranslation()
  const me = useMe()
  const [open, setOpen] = useState(true)
  // Kept apart from the queue, so that an edit isn't lost if the message's turn starts meanwhile.
  const [editing, setEditing] = useState<PendingMessage>()
  const isMine = (message: PendingMessage) => message.person_id === me.person_id

  const withdraw = useMutation({
    async mutationFn(invocation_id: string) {
      const { result } = await call('session/message/cancel', { session_id, invocation_id })
      if (result === 'consumed') throw new Error(t('queue.tooLate'))
      onWithdrawn([invocation_id])
    },
    onError: toastError,
  })
  const clear = useMutation({
    mutationFn: () => call('session/message/clear', { session_id }),
    onSuccess: ({ removed }) => onWithdrawn(removed),
    onError: toastError,
  })

  const editedHasLeft = editing && !messages.some((message) => message.invocation_id === editing.invocation_id)
  const rows = editedHasLeft ? [editing, ...messages] : messages
  if (rows.length === 0) return null
  return (
    <section aria-label={t('queue.label')} className="card">
      <div className="flex min-h-10 items-center justify-between pr-1 pl-3">
        <DisclosureButton open={open} onToggle={() => setOpen(!open)}>
          <ListOrdered />
          {t('queue.count', { count: messages.length })}
        </DisclosureButton>
        {messages.length > 1 && messages.some(isMine) && (
          <Button variant="ghost" busy={clear.isPending} onClick={() => clear.mutate()}>
            {t('queue.clear')}
          </Button>
        )}
      </div>
      <ol hidden={!open} className="max-h-[30dvh] overflow-y-auto">
        {rows.map((message) => (
          <li key={message.invocation_id} className="flex min-h-10 items-center border-t pr-1 pl-3 text-sm">
            {message.invocation_id === editing?.invocation_id ? (
              <QueueEditor sessionId={session_id} message={editing} onClose={() => setEditing(undefined)} />
            ) : (
              <>
                <Summary message={message} />
                {isMine(message) && (
                  <>
                    <IconButton label={t('common.edit')} onClick={() => setEditing(message)}>
                      <Pencil className="size-3.5" />
                    </IconButton>
                    <IconButton label={t('common.remove')} onClick={() => withdraw.mutate(message.invocation_id)}>
                      <X />
                    </IconButton>
                  </>
                )}
              </>
            )}
          </li>
        ))}
      </ol>
    </section>
  )
}

function Summary({ message }: { message: PendingMessage }) {
  const names = bundles(filesOf(message)).map((bundle) => bundle.name)
  return (
    <div className="mr-2 flex min-w-0 flex-1 items-center gap-2">
      <CapsuleList capsules={refsOf(message)} className="min-w-0 py-1.5" />
      <span className="truncate empty:hidden">{message.query}</span>
      {names.length > 0 && (
        <>
          <Paperclip className="size-3.5 text-muted" />
          <span className="truncate text-muted">{names.join(', ')}</span>
        </>
      )}
    </div>
  )
}
