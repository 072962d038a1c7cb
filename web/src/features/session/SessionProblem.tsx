import { Link } from '@tanstack/react-router'
import { Link2Off, SearchX } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { isOutOfReach } from '@/api/errors'
import { Page } from '@/features/shell/Page'
import { usePageTitle } from '@/lib/hooks'
import { buttonClass } from '@/ui/Button'
import { EmptyState, ErrorState } from '@/ui/States'

/** With no error, the session was deleted while it was open. */
export function SessionProblem({ error, byLink }: { error?: unknown; byLink: boolean }) {
  const { t } = useTranslation()
  const failed = Boolean(error) && !isOutOfReach(error)
  const gone = byLink
    ? { icon: Link2Off, title: t('share.dead'), text: t('share.deadText') }
    : { icon: SearchX, title: t('session.gone'), text: t('session.goneText') }
  usePageTitle(failed ? t('errors.loadFailed') : gone.title)
  return (
    <Page>
      {failed ? (
        <ErrorState error={error} onRetry={() => location.reload()} />
      ) : (
        <EmptyState {...gone}>
          <Link to="/" className={buttonClass()}>
            {t('shell.newChat')}
          </Link>
        </EmptyState>
      )}
    </Page>
  )
}
