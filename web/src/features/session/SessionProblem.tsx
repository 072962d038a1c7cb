import { Link } from '@tanstack/react-router'
import { SearchX } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { isOutOfReach } from '@/api/errors'
import { Page } from '@/features/shell/Page'
import { buttonClass } from '@/ui/Button'
import { EmptyState, ErrorState } from '@/ui/States'

/** With no error, the session was deleted while it was open. */
export function SessionProblem({ error }: { error?: unknown }) {
  const { t } = useTranslation()
  return (
    <Page>
      {error && !isOutOfReach(error) ? (
        <ErrorState error={error} onRetry={() => location.reload()} />
      ) : (
        <EmptyState icon={SearchX} title={t('session.gone')} text={t('session.goneText')}>
          <Link to="/" className={buttonClass()}>
            {t('shell.newChat')}
          </Link>
        </EmptyState>
      )}
    </Page>
  )
}
