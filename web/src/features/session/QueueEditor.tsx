import { useMutation } from '@tanstack/react-query'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { describeError } from '@/api/errors'
import type { PendingMessage } from '@/api/types'
import { CapsuleList } from '@/features/references/CapsuleList'
import { useReferring } from '@/features/references/useReferring'
import { isComposing } from '@/lib/keys'
import { Button } from '@/ui/Button'
import { GrowingTextarea } from '@/ui/GrowingTextarea'
import { Notice } from '@/ui/Notice'
import { filesOf, refsOf } from './cards/UserMessage'

export function QueueEditor(props: { sessionId: string; message: PendingMessage; onClose: () => void }) {
  const { sessionId: session_id, message, onClose } = props
  const { t } = useTranslation()
  const [query, setQuery] = useState(message.query)
  const [refs, setRefs] = useState(() => refsOf(message))
  // The queue scrolls, and would cut off a list that floats.
  const referring = useReferring({ text: query, setText: setQuery, capsules: refs, setCapsules: setRefs }, 'card p-1')
  const blank = !query.trim() && filesOf(message).length + refs.length === 0
  const save = useMutation({
    async mutationFn() {
      const { invocation_id } = message
      const { result } = await call('session/message/edit', { session_id, invocation_id, query, refs })
      if (result !== 'updated') throw new Error(t(result === 'consumed' ? 'queue.tooLate' : 'queue.withdrawn'))
    },
    onSuccess: onClose,
  })
  return (
    <form
      className="min-w-0 flex-1 space-y-2 py-2 pr-2"
      onSubmit={(event) => {
        event.preventDefault()
        if (!blank) save.mutate()
      }}
    >
      <CapsuleList capsules={refs} onChange={setRefs} />
      <GrowingTextarea
        focusOnMount
        aria-label={t('queue.editLabel')}
        className="rounded-lg bg-sunken px-2.5 py-1.5"
        {...referring.inputProps}
        onKeyDown={(event) => event.key === 'Escape' && !isComposing(event.nativeEvent) && onClose()}
      />
      {referring.list}
      {save.isError && <Notice tone="danger">{describeError(save.error)}</Notice>}
      <div className="flex justify-end gap-2">
        <Button onClick={onClose}>{t('common.cancel')}</Button>
        <Button type="submit" variant="primary" disabled={blank} busy={save.isPending}>
          {t('common.save')}
        </Button>
      </div>
    </form>
  )
}
