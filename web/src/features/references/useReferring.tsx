import { lazy, Suspense, useState, type SyntheticEvent } from 'react'
import { flushSync } from 'react-dom'
import { useTranslation } from 'react-i18next'
import { toastError } from '@/ui/Toasts'
import { keyOf, MAX_CAPSULES, type Capsule } from './capsules'
import { mentionAt } from './mention'

const IncidentOptions = lazy(async () => ({ default: (await import('./IncidentOptions')).IncidentOptions }))

interface Message {
  text: string
  setText: (text: string) => void
  capsules: Capsule[]
  setCapsules: (capsules: Capsule[]) => void
}

/** Lets a text box search incidents with @. `className` places the list. */
export function useReferring({ text, setText, capsules, setCapsules }: Message, className: string) {
  const { t } = useTranslation()
  const [at, setAt] = useState<{ area: HTMLTextAreaElement; caret: number }>()
  const [dismissedStart, setDismissedStart] = useState<number>()
  const mention = at && at.caret <= text.length ? mentionAt(text, at.caret) : undefined
  if (dismissedStart !== undefined && !'@＠'.includes(text[dismissedStart] ?? ' ')) setDismissedStart(undefined)

  function add(capsule: Capsule) {
    if (capsules.some((each) => keyOf(each) === keyOf(capsule))) return
    if (capsules.length < MAX_CAPSULES) setCapsules([...capsules, capsule])
    else toastError(t('references.tooMany', { limit: MAX_CAPSULES }))
  }

  function choose(capsule: Capsule) {
    if (!at || !mention) return
    add(capsule)
    flushSync(() => {
      setText(text.slice(0, mention.start) + text.slice(at.caret))
      setAt(undefined)
    })
    at.area.setSelectionRange(mention.start, mention.start)
  }

  function followCaret({ currentTarget: area }: SyntheticEvent<HTMLTextAreaElement>) {
    setAt(area.selectionStart === area.selectionEnd ? { area, caret: area.selectionEnd } : undefined)
  }

  return {
    add,
    list: at && mention && mention.start !== dismissedStart && (
      <Suspense>
        <IncidentOptions
          key={mention.start}
          input={at.area}
          query={mention.query}
          className={className}
          onChoose={choose}
          onDismiss={() => setDismissedStart(mention.start)}
        />
      </Suspense>
    ),
    inputProps: {
      value: text,
      onChange(event: SyntheticEvent<HTMLTextAreaElement>) {
        setText(event.currentTarget.value)
        followCaret(event)
      },
      onSelect: followCaret,
      onBlur: () => setAt(undefined),
    },
  }
}
