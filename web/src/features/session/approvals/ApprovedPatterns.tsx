import { useMutation } from '@tanstack/react-query'
import { X } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { refresh } from '@/api/queries'
import type { SessionInfo } from '@/api/types'
import { IconButton } from '@/ui/Button'
import { Exact } from '@/ui/Exact'
import { toastError } from '@/ui/Toasts'

/** `onForget` takes the keyboard from the button that is about to go. */
export function ApprovedPatterns({ info, onForget }: { info: SessionInfo; onForget: () => void }) {
  const { t } = useTranslation()
  const { session_id, approved_patterns, can_manage } = info
  const forget = useMutation({
    async mutationFn(pattern: string) {
      await call('session/approval/forget', { session_id, pattern })
      await refresh('session/get')
    },
    onMutate: onForget,
    onError: toastError,
  })
  return (
    <div className="border-t pt-2">
      <h3 className="text-xs font-medium">{t('approval.patterns')}</h3>
      <ul aria-label={t('approval.patterns')}>
        {approved_patterns.map((pattern) => (
          <li key={pattern} className="flex min-h-8 items-center justify-between gap-2">
            <Exact text={pattern} className="py-1" />
            {can_manage && (
              <IconButton
                label={t('approval.forget', { pattern })}
                className="-mr-1.5"
                busy={forget.isPending && forget.variables === pattern}
                onClick={() => forget.mutate(pattern)}
              >
                <X className="size-3.5" />
              </IconButton>
            )}
          </li>
        ))}
      </ul>
    </div>
  )
}
