import { useMutation } from '@tanstack/react-query'
import { Pencil } from 'lucide-react'
import { useState, type KeyboardEvent } from 'react'
import { useTranslation } from 'react-i18next'
import { describeError } from '@/api/errors'
import { isComposing } from '@/lib/keys'
import { Button } from '@/ui/Button'
import { GrowingTextarea } from '@/ui/GrowingTextarea'
import { Notice } from '@/ui/Notice'
import { FRAME, TEXT_AREA } from './frame'

export interface Editing {
  /** Names the message. Another key starts another edit. */
  key: string
  text: string
  onSubmit(text: string): Promise<void>
  onCancel(): void
}

/** Stands in for the composer's form while a sent message is rewritten. */
export function EditForm({ editing }: { editing: Editing }) {
  const { t } = useTranslation()
  const [text, setText] = useState(editing.text)
  const sending = useMutation({ mutationFn: () => editing.onSubmit(text.trim()) })
  // A message that had no words has files, and may go again as it was.
  const blank = !text.trim() && editing.text !== ''

  function onKeyDown(event: KeyboardEvent) {
    if (event.key === 'Escape' && !isComposing(event.nativeEvent)) editing.onCancel()
  }

  return (
    <div className="space-y-2">
      {sending.error && (
        <Notice tone="danger" title={t('composer.notSent')}>
          {describeError(sending.error)}
        </Notice>
      )}
      <form
        aria-label={t('composer.label')}
        className={FRAME}
        onKeyDownCapture={onKeyDown}
        onSubmit={(event) => {
          event.preventDefault()
          if (!blank && !sending.isPending) sending.mutate()
        }}
      >
        <p className="flex gap-2 px-4 pt-3 text-xs text-muted">
          <Pencil className="mt-px size-3.5 text-accent" />
          {t('composer.editing')}
        </p>
        <GrowingTextarea
          focusOnMount
          aria-label={t('composer.message')}
          className={TEXT_AREA}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <div className="flex justify-end gap-1.5 p-2 pt-1">
          <Button variant="ghost" onClick={() => editing.onCancel()}>
            {t('composer.cancelEdit')}
          </Button>
          <Button type="submit" variant="primary" disabled={blank} busy={sending.isPending}>
            {t('composer.sendRewind')}
          </Button>
        </div>
      </form>
    </div>
  )
}
