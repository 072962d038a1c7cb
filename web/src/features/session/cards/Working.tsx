import { useTranslation } from 'react-i18next'
import { formatDuration } from '@/lib/format'
import { useNow } from '@/lib/hooks'
import { LINE } from '@/ui/Disclosure'

export function Working({ since }: { since?: number }) {
  const { t } = useTranslation()
  return (
    <p className={LINE}>
      <span className="mx-1 size-2 animate-pulse rounded-full bg-accent" />
      {t('session.working')}
      {since !== undefined && <Elapsed since={since} />}
    </p>
  )
}

export function Elapsed({ since }: { since: number }) {
  const { i18n } = useTranslation()
  const elapsed = useNow(1000) - since
  if (elapsed < 1000) return null
  return (
    <span aria-hidden className="text-xs tabular-nums">
      {formatDuration(elapsed, i18n.language)}
    </span>
  )
}
