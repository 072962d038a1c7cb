import { Bot, Plus } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useScopeFilters } from '@/features/scope/filters'
import { ScopeFilter } from '@/features/scope/ScopeFilter'
import { useEditableScopes } from '@/features/scope/scopes'
import { Rows, Section } from '@/features/settings/Section'
import { usePageTitle } from '@/lib/hooks'
import { Button } from '@/ui/Button'
import { Notice } from '@/ui/Notice'
import { EmptyState } from '@/ui/States'
import { AgentDialog } from './AgentDialog'
import { AgentRow } from './AgentRow'
import { useAgentList } from './agents'
import type { Template } from './draft'
import { FlashaiPanel } from './FlashaiPanel'
import { InboundPanel } from './InboundPanel'

export function AgentsPage() {
  const { t } = useTranslation()
  const { filters, setFilters, clear, isFiltered, request } = useScopeFilters()
  const agents = useAgentList(request)
  const canCreate = useEditableScopes().length > 0
  const [adding, setAdding] = useState<{ template?: Template }>()
  usePageTitle(t('agents.title'))
  const empty = isFiltered ? (
    <p className="px-4 py-6 text-center text-sm text-muted">{t('scope.noMatch')}</p>
  ) : (
    <EmptyState icon={Bot} title={t('agents.empty')} text={t('agents.emptyText')} />
  )
  return (
    <div className="space-y-6">
      <div className="card divide-y">
        <InboundPanel />
        {canCreate && <FlashaiPanel onUse={(template) => setAdding({ template })} />}
      </div>
      <ScopeFilter searchLabel={t('agents.search')} filters={filters} onChange={setFilters} />
      {!canCreate && <Notice>{t('agents.cannotCreate')}</Notice>}
      <Section
        title={t('agents.list')}
        text={t('agents.text')}
        action={
          canCreate && (
            <Button variant="primary" onClick={() => setAdding({})}>
              <Plus />
              {t('agents.add')}
            </Button>
          )
        }
      >
        <Rows query={agents} empty={empty}>
          {(agent) => <AgentRow key={agent.agent_id} agent={agent} />}
        </Rows>
      </Section>
      {adding && <AgentDialog template={adding.template} onSaved={clear} onClose={() => setAdding(undefined)} />}
    </div>
  )
}
