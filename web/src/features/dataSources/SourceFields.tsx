import { useQuery } from '@tanstack/react-query'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import type { Schemas } from '@/api/types'
import { TestPanel } from '@/features/credentials/ConnectionTest'
import { SkipTlsSwitch } from '@/features/credentials/InsecureSwitches'
import { ScopePicker } from '@/features/scope/ScopePicker'
import { useDefaultScope } from '@/features/scope/scopes'
import { describePlace, usePlaces } from '@/features/session/environment/places'
import { formatDuration } from '@/lib/format'
import { VERBATIM } from '@/ui/CodeField'
import { SelectField, TextField } from '@/ui/Field'
import { Notice } from '@/ui/Notice'
import type { useFieldProblems } from '@/ui/useFieldProblems'
import { AuthFields } from './AuthFields'
import { connectionFields, type Draft } from './draft'
import { SettingsFields } from './SettingsFields'
import { typesQuery, type Source } from './sources'

export const FIELDS = ['name', 'url', 'environment_id', 'username', 'password', 'token', 'headers', 'settings'] as const

export interface FieldsProps {
  saved?: Source
  draft: Draft
  onChange: (changed: Partial<Draft>) => void
  problems: ReturnType<typeof useFieldProblems<(typeof FIELDS)[number]>>
}

export function SourceFields(props: FieldsProps) {
  const { t } = useTranslation()
  const { saved, draft, onChange, problems } = props
  const types = useQuery(typesQuery).data ?? []
  const kind = types.find(({ type }) => type === draft.type)
  const readOnly = saved?.can_edit === false
  // It can be tried before its scope is chosen.
  const anyScope = useDefaultScope()
  const tried = readOnly ? {} : { type: draft.type, team_id: draft.team_id ?? anyScope, ...connectionFields(draft) }
  return (
    <div className="space-y-4">
      <fieldset disabled={readOnly} className="min-w-0 space-y-4">
        <div className="grid gap-4 sm:grid-cols-2">
          {problems.at(
            'name',
            <TextField
              label={t('common.name')}
              required
              maxLength={100}
              placeholder={`${draft.type}-prod`}
              value={draft.name}
              onChange={({ target }) => onChange({ name: target.value })}
              {...VERBATIM}
            />,
          )}
          <ScopePicker value={draft.team_id} onChange={(team_id) => onChange({ team_id })} resource={saved} />
          <fieldset disabled={saved !== undefined} className="min-w-0">
            <SelectField
              label={t('dataSources.type')}
              hint={kind && t(`dataSources.signals.${kind.signal}`)}
              options={types.map(({ type, title }) => ({ value: type, label: title }))}
              value={draft.type}
              onChange={(type) => onChange({ type, settings: {} })}
            />
          </fieldset>
          {problems.at(
            'url',
            <TextField
              label={t('mcp.url')}
              type="url"
              required
              maxLength={2000}
              placeholder={kind?.example_url}
              value={draft.url}
              onChange={({ target }) => onChange({ url: target.value })}
              {...VERBATIM}
            />,
          )}
        </div>
        <SkipTlsSwitch url={draft.url} draft={draft} onChange={onChange} />
        <TextField
          label={t('dataSources.description')}
          hint={t('dataSources.descriptionHint')}
          maxLength={1024}
          value={draft.description}
          onChange={({ target }) => onChange({ description: target.value })}
        />
        {kind && problems.at('settings', <SettingsFields kind={kind} draft={draft} onChange={onChange} />)}
        <hr />
        <AuthFields {...props} />
      </fieldset>
      <TestPanel
        settings={{ ...tried, team_id: 0 }}
        hint={draft.environment_id ? '' : t('dataSources.serverHint')}
        onTest={() => call('datasource/test', { datasource_id: saved?.datasource_id, ...tried })}
        onRefused={problems.show}
        show={(result) => <Outcome {...result} />}
      >
        <fieldset disabled={readOnly} className="min-w-0">
          {problems.at('environment_id', <WayField {...props} />)}
        </fieldset>
      </TestPanel>
    </div>
  )
}

function WayField({ saved, draft, onChange }: FieldsProps) {
  const { t } = useTranslation()
  const chosen = draft.environment_id
  const options = (usePlaces(chosen).data ?? [])
    .filter(({ kind, teamId }) => kind === 'byoc' && [0, draft.team_id ?? teamId].includes(teamId))
    // A runner that is away now may be back when it is needed.
    .map((runner) => ({ ...describePlace(t, runner), disabled: false }))
  if (chosen && !options.some(({ value }) => value === chosen)) {
    const name = chosen === saved?.environment_id ? saved.environment_name || t('dataSources.runnerGone') : chosen
    options.push({ value: chosen, label: name, disabled: true })
  }
  return (
    <SelectField
      label={t('dataSources.way')}
      options={[{ value: '', label: t('dataSources.server') }, ...options]}
      value={chosen}
      onChange={(environment_id) => onChange({ environment_id })}
    />
  )
}

function Outcome({ status, message, services, total_services: count, duration_ms }: Schemas['SourceTestResult']) {
  const { t, i18n } = useTranslation()
  if (status === 'failed') {
    return (
      <Notice tone="danger" title={t('mcp.test.failed')}>
        {message}
      </Notice>
    )
  }
  const duration = formatDuration(duration_ms, i18n.language)
  const title = count ? t('dataSources.connected', { duration, count }) : t('dataSources.connectedEmpty', { duration })
  const names = [...services, ...(count > services.length ? ['…'] : [])].join(', ')
  return (
    <Notice tone={count ? 'success' : 'warning'} title={title}>
      {[names, message].filter(Boolean).join('\n')}
    </Notice>
  )
}
