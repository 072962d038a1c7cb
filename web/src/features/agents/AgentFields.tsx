import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { ConnectionTest } from '@/features/credentials/ConnectionTest'
import type { EndpointDraft } from '@/features/credentials/endpoint'
import { PlainOAuthSwitch, SkipTlsSwitch } from '@/features/credentials/InsecureSwitches'
import { MemberAuthFields } from '@/features/credentials/MemberAuthFields'
import { OfferedInField } from '@/features/credentials/OfferedInField'
import { ScopePicker } from '@/features/scope/ScopePicker'
import { useDefaultScope } from '@/features/scope/scopes'
import { VERBATIM } from '@/ui/CodeField'
import { SwitchField, TextField } from '@/ui/Field'
import { Notice } from '@/ui/Notice'
import type { useFieldProblems } from '@/ui/useFieldProblems'
import type { Agent } from './agents'
import { CardOutcome } from './CardOutcome'
import { connectionFields, hasMoved, identitiesOf, revokes, type Draft } from './draft'
import { IdentityOrder } from './IdentityOrder'
import { InstructionsField } from './InstructionsField'
import { ServiceAuthFields } from './ServiceAuthFields'

/** A name is refused as `name` within its scope, and as `agent_name` otherwise. */
export const FIELDS = ['name', 'agent_name', 'card_url', 'instructions', 'auth_config', 'secret_schema'] as const

export function AgentFields(props: {
  saved?: Agent
  draft: Draft
  onChange: (changed: Partial<Draft>) => void
  problems: ReturnType<typeof useFieldProblems<(typeof FIELDS)[number]>>
}) {
  const { t } = useTranslation()
  const { saved, draft, onChange, problems } = props
  const { card_url: url, endpoint } = draft
  const readOnly = saved?.can_edit === false
  const changeEndpoint = (changed: Partial<EndpointDraft>) => onChange({ endpoint: { ...endpoint, ...changed } })
  // It can be tried before its scope is chosen.
  const anyScope = useDefaultScope()
  const tried = readOnly ? {} : { team_id: draft.team_id ?? anyScope, ...connectionFields(draft) }
  return (
    <div className="space-y-4">
      <fieldset disabled={readOnly} className="min-w-0 space-y-4">
        <div className="grid gap-4 sm:grid-cols-2">
          {problems.at(
            'name',
            problems.at(
              'agent_name',
              <TextField
                label={t('common.name')}
                hint={t('agents.nameHint')}
                required
                maxLength={100}
                placeholder="metrics-analyzer"
                value={draft.name}
                onChange={({ target }) => onChange({ name: target.value })}
                {...VERBATIM}
              />,
            ),
          )}
          <ScopePicker value={draft.team_id} onChange={(team_id) => onChange({ team_id })} resource={saved} />
        </div>
        {problems.at(
          'instructions',
          <InstructionsField value={draft.instructions} onChange={(instructions) => onChange({ instructions })} />,
        )}
        {problems.at(
          'card_url',
          <TextField
            label={t('agents.cardUrl')}
            hint={t('agents.cardUrlHint')}
            type="url"
            required
            maxLength={2000}
            placeholder="https://agents.example.com"
            value={url}
            onChange={({ target }) => onChange({ card_url: target.value })}
            {...VERBATIM}
          />,
        )}
        <SkipTlsSwitch url={url} draft={endpoint} onChange={changeEndpoint} />
        <SwitchField
          label={t('agents.streaming')}
          hint={t('agents.streamingHint')}
          checked={draft.streaming}
          onChange={(streaming) => onChange({ streaming })}
        />
        <OfferedInField value={endpoint.environments} onChange={(environments) => changeEndpoint({ environments })} />
        <hr />
        {problems.at('auth_config', <ServiceAuthFields saved={saved} draft={draft} onChange={onChange} />)}
        {problems.at(
          'secret_schema',
          <MemberAuthFields draft={endpoint} onChange={changeEndpoint} saved={saved} moved={hasMoved(saved, draft)} />,
        )}
        <PlainOAuthSwitch url={url} draft={endpoint} onChange={changeEndpoint} />
      </fieldset>
      <IdentityOrder identities={identitiesOf(draft)} />
      <ConnectionTest
        offered={endpoint.environments}
        settings={tried}
        sandboxHint={t('mcp.test.urlHint')}
        onTest={(environment_id) => call('a2a-agent/test', { agent_id: saved?.agent_id, environment_id, ...tried })}
        onRefused={problems.show}
        show={(result) => <CardOutcome {...result} />}
      />
      {saved && revokes(saved, draft) && <Notice tone="warning">{t('credentials.willRevoke')}</Notice>}
    </div>
  )
}
