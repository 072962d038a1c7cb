import { useMutation } from '@tanstack/react-query'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { describeError } from '@/api/errors'
import type { Schemas } from '@/api/types'
import { ConnectFrom, useConnectFrom } from '@/features/credentials/ConnectFrom'
import { formatDuration } from '@/lib/format'
import { Button } from '@/ui/Button'
import { Notice } from '@/ui/Notice'
import { connectionFields, type Draft } from './draft'
import type { Server } from './servers'
import { ToolList } from './ToolList'

/** Test connection, with the form as it stands. */
export function Trial(props: {
  server?: Server
  draft: Draft
  onChange: (changed: Partial<Draft>) => void
  /** Shows an error by the field that it is about, or throws it again. */
  onRefused: (error: unknown, form: HTMLFormElement) => void
}) {
  const { t } = useTranslation()
  const { server, draft } = props
  const readOnly = server?.can_edit === false
  const from = useConnectFrom(draft.endpoint.environments)
  const request = {
    server_id: server?.server_id,
    environment_id: from.environment_id,
    ...(!readOnly && { team_id: draft.team_id, ...connectionFields(draft) }),
  }
  const subject = JSON.stringify({ ...request, team_id: 0, environments: [] })
  const trial = useMutation({
    mutationFn: ({ form }: { subject: string; form: HTMLFormElement | null }) =>
      call('mcp/server/test', request).catch((error: unknown) => {
        if (!form) throw error
        props.onRefused(error, form)
        return null
      }),
  })
  // The result of other settings would mislead.
  const isCurrent = trial.variables?.subject === subject
  const sandboxHint = t(draft.transport === 'stdio' ? 'mcp.test.programHint' : 'mcp.test.urlHint')
  return (
    <section aria-label={t('mcp.test.title')} className="space-y-3 rounded-xl border bg-sunken p-3">
      <div className="flex flex-wrap items-end justify-end gap-2">
        <div className="min-w-0 grow basis-36">
          <ConnectFrom {...from} />
        </div>
        <Button
          className="min-h-9 pointer-coarse:min-h-11"
          busy={isCurrent && trial.isPending}
          onClick={({ currentTarget: { form } }) => trial.mutate({ subject, form })}
        >
          {t('mcp.test.submit')}
        </Button>
      </div>
      {!from.environment_id && !(isCurrent && trial.data?.status === 'connected') && (
        <p className="text-xs text-muted">{sandboxHint}</p>
      )}
      {isCurrent && trial.error && <Notice tone="danger">{describeError(trial.error)}</Notice>}
      {isCurrent && trial.data && <Outcome result={trial.data} />}
      {isCurrent && trial.data && trial.data.tools.length > 0 && (
        <ToolList tools={trial.data.tools} draft={draft} onChange={props.onChange} readOnly={readOnly} />
      )}
    </section>
  )
}

function Outcome({ result: { status, message, tools, duration_ms } }: { result: Schemas['TestResult'] }) {
  const { t, i18n } = useTranslation()
  if (status !== 'connected') {
    return (
      <Notice tone={status === 'failed' ? 'danger' : 'warning'} title={t(`mcp.test.${status}`)}>
        {message}
      </Notice>
    )
  }
  const unusable = tools.filter(({ problem }) => problem).length
  return (
    <Notice tone={unusable > 0 || tools.length === 0 ? 'warning' : 'success'}>
      {t('mcp.test.connected', { count: tools.length, duration: formatDuration(duration_ms, i18n.language) })}{' '}
      {unusable > 0 && t('mcp.test.unusable', { count: unusable })}
    </Notice>
  )
}
