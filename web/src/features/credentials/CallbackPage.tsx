import { useQuery } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { describeError } from '@/api/errors'
import { AuthLayout } from '@/features/auth/AuthLayout'
import { Notice } from '@/ui/Notice'
import { Spinner } from '@/ui/Spinner'
import { ARRIVAL } from './arrival'
import { announceCredential } from './credentials'

async function finish() {
  const credential = await call('credential/oauth/finish', { callback_url: ARRIVAL })
  announceCredential()
  // A browser may refuse, if no script opened the window.
  window.close()
  return credential
}

/** Where an authorization server sends the browser back to. */
export function CallbackPage() {
  const { t } = useTranslation()
  // A code works only once.
  const { data, error } = useQuery({
    queryKey: ['credential/oauth/finish'],
    queryFn: finish,
    staleTime: 'static',
    retry: false,
    retryOnMount: false,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  })
  if (!data && !error) {
    return (
      <AuthLayout title={t('credentials.callback.finishing')}>
        <Spinner label={t('common.loading')} />
      </AuthLayout>
    )
  }
  return (
    <AuthLayout
      title={data ? t('credentials.callback.done', { name: data.resource_name }) : t('credentials.callback.failed')}
      text={t(data ? 'credentials.callback.doneText' : 'credentials.callback.failedText')}
    >
      <div className="space-y-4">
        {error && <Notice tone="danger">{describeError(error)}</Notice>}
        <Link to="/" replace className="link text-sm">
          {t('errors.goHome')}
        </Link>
      </div>
    </AuthLayout>
  )
}
