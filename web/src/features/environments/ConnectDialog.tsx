import { useQuery } from '@tanstack/react-query'
import { useEffect } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { describeError } from '@/api/errors'
import { Button } from '@/ui/Button'
import { CopyButton } from '@/ui/CopyButton'
import { Dialog } from '@/ui/Dialog'
import { Notice } from '@/ui/Notice'
import { Spinner } from '@/ui/Spinner'
import { refreshEnvironments, type Issued } from './list'

const POLL_MS = 1500
const LOOPBACK = /--url '?https?:\/\/(localhost|127(\.\d+){3}|0\.0\.0\.0|\[::1?\])[:/' ]/

/** Shows the command, which the server gives only once, and waits for the runner that it starts. */
export function ConnectDialog({ issued, onClose }: { issued: Issued; onClose: () => void }) {
  const { t } = useTranslation()
  const { environment_id, name, command } = issued
  const { data: runner, error } = useQuery({
    queryKey: ['environment/get', environment_id, issued.updated_at],
    queryFn: () => call('environment/get', { environment_id }),
    refetchInterval: ({ state }) => state.data?.status !== 'online' && POLL_MS,
  })
  const host = runner?.status === 'online' && runner.host

  useEffect(() => {
    if (host) void refreshEnvironments()
  }, [host])

  return (
    <Dialog title={t('runners.connect', { name })} description={t('runners.connectText')} onClose={onClose}>
      <div className="space-y-3">
        <div className="flex items-start gap-2 rounded-lg border bg-sunken py-1.5 pr-1.5 pl-3">
          <code className="min-w-0 flex-1 py-1 text-xs/5 whitespace-pre-wrap wrap-anywhere select-all">{command}</code>
          <CopyButton text={command} />
        </div>
        <p className="text-xs text-muted">{t('runners.connectHint')}</p>
        {!host && LOOPBACK.test(command) && <Notice tone="warning">{t('runners.loopback')}</Notice>}
        {error && <Notice tone="danger">{describeError(error)}</Notice>}
        <div aria-live="polite">
          {host ? (
            <Notice tone="success">{t('runners.connected', { host: host.hostname, user: host.user })}</Notice>
          ) : (
            <p className="flex items-center gap-2.5 rounded-lg bg-hover px-3 py-2.5 text-sm">
              <Spinner className="text-muted" />
              {t('runners.waiting')}
            </p>
          )}
        </div>
      </div>
      <div className="mt-5 text-right">
        <Button variant="primary" onClick={onClose}>
          {t('common.done')}
        </Button>
      </div>
    </Dialog>
  )
}
