import { useMutation } from '@tanstack/react-query'
import { Pencil } from 'lucide-react'
import { useState, type KeyboardEvent } from 'react'
import { useTranslation } from 'react-i18next'
import { describeError } from '@/api/errors'
import { CapsuleList } from '@/features/references/CapsuleList'
import type { Capsule } from '@/features/references/capsules'
import { useReferring } from '@/features/references/useReferring'
import { isComposing } from '@/lib/keys'
import { Button } from '@/ui/Button'
import { GrowingTextarea } from '@/ui/GrowingTextarea'
import { Notice } from '@/ui/Notice'
import { FRAME, POPUP, TEXT_AREA } from './frame'

export interface Editing {
  /** Names the message. Another key starts another edit. */
  key: string
  text: string
  refs: Capsule[]
  hasFiles: boolean
  onSubmit(text: string, refs: Capsule[]): Promise<void>
  onCancel(): void
}

/** Stands in for the composer's form while a sent message is rewritten. */
export function EditForm({ editing }: { editing: Editing }) {
  const { t } = useTranslation()
  const [text, setText] = useState(editing.text)
  const [capsules, setCapsules] = useState(editing.refs)
  const referring = useReferring({ text, setText, capsules, setCapsules }, POPUP)
  const sending = useMutation({ mutationFn: () => editing.onSubmit(text.trim(), capsules) })
  const blank = !text.trim() && !editing.hasFiles && capsules.length === 0

  function onKeyDown(event: KeyboardEvent) {
    // The first Escape closes the list of incidents.
    if (event.currentTarget.querySelector('[data-incident-options]')) return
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
        {referring.list}
        <CapsuleList capsules={capsules} className="px-3 pt-3" onChange={setCapsules} />
        <GrowingTextarea
          focusOnMount
          aria-label={t('composer.message')}
          className={TEXT_AREA}
          {...referring.inputProps}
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
