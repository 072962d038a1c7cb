import { useTranslation } from 'react-i18next'
import { Exact } from '@/ui/Exact'

/** Who gets a credential. Whoever registered the resource chose its name, so that alone proves nothing. */
export function Destination({ destination }: { destination: string }) {
  const { t } = useTranslation()
  return (
    <p className="text-sm text-muted">
      {t('credentials.sentTo')} <Exact text={destination} className="rounded bg-hover px-1 py-0.5" />
    </p>
  )
}
