import { useMutation } from '@tanstack/react-query'
import { ThumbsDown, ThumbsUp } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import type { Schemas } from '@/api/types'
import { Button, IconButton } from '@/ui/Button'
import { FormDialog } from '@/ui/Dialog'
import { toast, toastError } from '@/ui/Toasts'

type Feedback = Schemas['Feedback']

const REASONS = ['wrong_diagnosis', 'no_root_cause', 'remediation_unavailable', 'off_topic'] as const
const MAX_COMMENT_CHARACTERS = 5000
const PRESSED = 'fill-accent/25 text-accent'

export function FeedbackButtons({ sessionId, initial }: { sessionId: string; initial: Feedback }) {
  const { t } = useTranslation()
  const [feedback, setFeedback] = useState(initial)
  const [explaining, setExplaining] = useState(false)
  const liked = feedback.rating === 'like'
  const disliked = feedback.rating === 'dislike'

  async function save(next: Feedback) {
    await call('feedback/create', { session_id: sessionId, ...next })
    setFeedback(next)
    setExplaining(false)
    if (next.rating !== 'none') toast(t('feedback.thanks'))
  }
  const rate = useMutation({
    mutationFn: (rating: Feedback['rating']) => save({ rating, reasons: [], comment: '' }),
    onError: toastError,
  })

  return (
    <>
      <IconButton label={t('feedback.like')} aria-pressed={liked} onClick={() => rate.mutate(liked ? 'none' : 'like')}>
        <ThumbsUp className={liked ? PRESSED : undefined} />
      </IconButton>
      <IconButton label={t('feedback.dislike')} aria-pressed={disliked} onClick={() => setExplaining(true)}>
        <ThumbsDown className={disliked ? PRESSED : undefined} />
      </IconButton>
      {explaining && (
        <FormDialog
          title={t('feedback.question')}
          submitLabel={t('feedback.submit')}
          onSubmit={({ text }) => save({ rating: 'dislike', reasons: REASONS.filter(text), comment: text('comment') })}
          onClose={() => setExplaining(false)}
          actions={
            disliked && (
              <Button variant="ghost" className="mr-auto -ml-3" onClick={() => rate.mutate('none')}>
                {t('feedback.withdraw')}
              </Button>
            )
          }
        >
          <div className="grid gap-1.5 sm:grid-cols-2">
            {REASONS.map((reason) => (
              <label
                key={reason}
                className="flex items-center gap-2.5 rounded-lg border px-3 py-2 text-sm hover:bg-hover has-checked:border-accent has-checked:bg-accent-soft"
              >
                <input
                  type="checkbox"
                  name={reason}
                  defaultChecked={feedback.reasons.includes(reason)}
                  className="size-4 shrink-0 accent-action"
                />
                {t(`feedback.reasons.${reason}`)}
              </label>
            ))}
          </div>
          <textarea
            name="comment"
            rows={3}
            aria-label={t('feedback.comment')}
            placeholder={t('feedback.comment')}
            maxLength={MAX_COMMENT_CHARACTERS}
            defaultValue={feedback.comment}
            className="block w-full rounded-lg border border-edge px-2.5 py-2 -outline-offset-1"
          />
        </FormDialog>
      )}
    </>
  )
}
