import { useTranslation } from 'react-i18next'
import { formatDuration } from '@/lib/format'
import { useNow } from '@/lib/hooks'
import { LINE } from '@/ui/Disclosure'

export function Working({ since }: { since?: number }) {
  const { t, i18n } = useTranslation()
  const now = useNow(1000)
  const elapsed = now - (since ?? now)
  return (
    <p className={LINE}>
      <span className="mx-1 size-2 animate-pulse rounded-full bg-accent" />
      {t('session.working')}
      {elapsed >= 1000 && (
        <span aria-hidden className="text-xs tabular-nums">
          {formatDuration(elapsed, i18n.language)}
        </span>
      )}
    </p>
  )
}
