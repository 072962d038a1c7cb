import { Link } from '@tanstack/react-router'
import { Compass } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { buttonClass } from '@/ui/Button'
import { Spinner } from '@/ui/Spinner'
import { EmptyState, ErrorState } from '@/ui/States'

const CENTRED = 'flex min-h-[70dvh] flex-1 items-center justify-center'

export function LoadingPage() {
  const { t } = useTranslation()
  return (
    <div className={CENTRED}>
      <Spinner label={t('common.loading')} className="size-5 text-muted" />
    </div>
  )
}

export function CrashPage({ error }: { error: unknown }) {
  return (
    <div className={CENTRED}>
      <ErrorState error={error} onRetry={() => location.reload()} />
    </div>
  )
}

export function NotFoundPage() {
  const { t } = useTranslation()
  return (
    <div className={CENTRED}>
      <EmptyState icon={Compass} title={t('errors.noPage')}>
        <Link to="/" className={buttonClass()}>
          {t('errors.goHome')}
        </Link>
      </EmptyState>
    </div>
  )
}
