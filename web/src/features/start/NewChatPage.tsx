import { useMutation } from '@tanstack/react-query'
import { Link, useNavigate, useRouter } from '@tanstack/react-router'
import { FlaskConical } from 'lucide-react'
import { useEffect, useRef } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { refresh, useIsAdmin, useServerInfo } from '@/api/queries'
import { Composer } from '@/features/composer/Composer'
import { sendMessage, type Outgoing } from '@/features/composer/send'
import { Page } from '@/features/shell/Page'
import { usePageTitle } from '@/lib/hooks'
import { currentLanguage } from '@/locales'
import { Button } from '@/ui/Button'
import { Notice } from '@/ui/Notice'
import { toastError } from '@/ui/Toasts'
import { TeamSelector, useChosenTeam } from './TeamSelector'

export function NewChatPage() {
  const { t } = useTranslation()
  const navigate = useNavigate()
  const router = useRouter()
  const server = useServerInfo()
  const isAdmin = useIsAdmin()
  const [team_id, chooseTeam] = useChosenTeam()
  // Kept, so that a second try after a failed upload doesn't leave an empty session behind.
  const created = useRef<{ session_id: string; team_id: number }>(undefined)
  usePageTitle(t('shell.newChat'))

  useEffect(() => {
    // Fetch the transcript's code while the person types.
    void router.preloadRoute({ to: '/sessions/$sessionId', params: { sessionId: 'next' } })
  }, [router])

  function open(sessionId: string) {
    void refresh('session/list')
    void navigate({ to: '/sessions/$sessionId', params: { sessionId } })
  }

  async function send(outgoing: Outgoing) {
    if (created.current?.team_id !== team_id) {
      const { session_id } = await call('session/create', { app_name: 'ai-sre', team_id, language: currentLanguage() })
      created.current = { session_id, team_id }
    }
    await sendMessage(created.current.session_id, outgoing)
  }

  const sample = useMutation({
    mutationFn: () => call('session/sample', { team_id, language: currentLanguage() }),
    onError: toastError,
  })

  return (
    <Page>
      <div className="flex min-h-0 flex-1 overflow-y-auto">
        <div className="m-auto w-full max-w-2xl px-4 pt-6 pb-[12vh] sm:px-6">
          <h1 className="text-center text-2xl font-semibold tracking-tight">{t('start.title')}</h1>
          <p className="mx-auto mt-2 mb-7 max-w-lg text-center text-balance text-muted">{t('start.text')}</p>
          <Composer
            draftKey="new"
            rows={3}
            placeholder={t('composer.first')}
            onSend={send}
            onSent={() => created.current && open(created.current.session_id)}
          >
            <TeamSelector value={team_id} onChange={chooseTeam} />
          </Composer>
          <div className="mt-5 flex flex-wrap items-center justify-center gap-x-3 gap-y-2 text-sm text-muted">
            {t('start.noData')}
            <Button
              className="text-ink"
              busy={sample.isPending}
              onClick={() => sample.mutate(undefined, { onSuccess: ({ session_id }) => open(session_id) })}
            >
              {!sample.isPending && <FlaskConical className="text-accent" />}
              {t('start.sample')}
            </Button>
          </div>
          <div className="mt-8 space-y-2">
            {!server.has_model && (
              <Notice>
                {t('start.noModel')}{' '}
                {isAdmin ? (
                  <Link to="/settings/models" className="link">
                    {t('models.addLink')}
                  </Link>
                ) : (
                  t('models.askAdmin')
                )}
              </Notice>
            )}
            {server.sandbox_problem && (
              <Notice tone="warning" title={t('start.noSandbox')}>
                {server.sandbox_problem}
              </Notice>
            )}
          </div>
        </div>
      </div>
    </Page>
  )
}
