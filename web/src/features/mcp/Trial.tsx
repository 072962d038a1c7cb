import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import type { Schemas } from '@/api/types'
import { ConnectionTest } from '@/features/credentials/ConnectionTest'
import { formatDuration } from '@/lib/format'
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
  const tried = readOnly ? {} : { team_id: draft.team_id, ...connectionFields(draft) }
  return (
    <ConnectionTest
      offered={draft.endpoint.environments}
      settings={tried}
      sandboxHint={t(draft.transport === 'stdio' ? 'mcp.test.programHint' : 'mcp.test.urlHint')}
      onTest={(environment_id) => call('mcp/server/test', { server_id: server?.server_id, environment_id, ...tried })}
      onRefused={props.onRefused}
      show={(result) => (
        <>
          <Outcome result={result} />
          {result.tools.length > 0 && (
            <ToolList tools={result.tools} draft={draft} onChange={props.onChange} readOnly={readOnly} />
          )}
        </>
      )}
    />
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
