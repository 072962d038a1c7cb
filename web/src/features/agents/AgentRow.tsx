import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { CredentialLine } from '@/features/credentials/CredentialLine'
import { RowActions } from '@/features/scope/RowActions'
import { ScopeBadge } from '@/features/scope/ScopeBadge'
import { joinDetails } from '@/features/settings/Section'
import { Badge } from '@/ui/Badge'
import { AgentDialog } from './AgentDialog'
import { refreshAgents, type Agent } from './agents'

export function AgentRow({ agent }: { agent: Agent }) {
  const { t } = useTranslation()
  // As it was when the form opened, so that only what was changed there is saved.
  const [opened, setOpened] = useState<Agent>()
  const { agent_id, card_url, auth_type } = agent
  return (
    <li className="py-3 pr-2 pl-4">
      <div className="flex items-center gap-3">
        <div className="relative min-w-0 flex-1">
          <p className="flex flex-wrap items-center gap-x-2 gap-y-0.5">
            <button
              type="button"
              className="rounded-sm text-left font-medium wrap-anywhere after:absolute after:-inset-y-2 after:right-0 after:-left-4 hover:underline"
              onClick={() => setOpened(agent)}
            >
              {agent.name}
            </button>
            {!agent.enabled && <Badge tone="warning">{t('scope.disabled')}</Badge>}
            <ScopeBadge resource={agent} />
          </p>
          <p className="line-clamp-2 text-sm text-muted wrap-anywhere">{agent.summary}</p>
          <p className="truncate text-xs/5 text-muted">
            {joinDetails(auth_type !== 'none' && t(`agents.types.${auth_type}`), card_url)}
          </p>
        </div>
        <RowActions
          resource={agent}
          resourceId={agent_id}
          deleteConsequence={t('agents.deleteConsequence')}
          onOpen={() => setOpened(agent)}
          onEnable={(on) => call(on ? 'a2a-agent/enable' : 'a2a-agent/disable', { agent_id }).then(refreshAgents)}
          onMove={(team_id) => call('a2a-agent/update', { agent_id, team_id }).then(refreshAgents)}
          onDelete={() => call('a2a-agent/delete', { agent_id }).then(refreshAgents)}
        />
      </div>
      <div className="mt-2 pr-2 empty:hidden">
        <CredentialLine resourceId={agent_id} endpoint={agent} destination={card_url} />
      </div>
      {opened && <AgentDialog agent={opened} onClose={() => setOpened(undefined)} />}
    </li>
  )
}
