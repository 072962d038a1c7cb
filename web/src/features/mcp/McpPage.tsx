import { Plug, Plus } from 'lucide-react'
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
import { ServerDialog } from './ServerDialog'
import { ServerRow } from './ServerRow'
import { useServerList } from './servers'

export function McpPage() {
  const { t } = useTranslation()
  const { filters, setFilters, clear, isFiltered, request } = useScopeFilters()
  const servers = useServerList(request)
  const scopes = useEditableScopes().map(({ value }) => value)
  const [adding, setAdding] = useState(false)
  const newScope = scopes.find((teamId) => teamId === filters.teamId) ?? scopes[0]
  usePageTitle(t('mcp.title'))
  const empty = isFiltered ? (
    <p className="px-4 py-6 text-center text-sm text-muted">{t('scope.noMatch')}</p>
  ) : (
    <EmptyState icon={Plug} title={t('mcp.empty')} text={t('mcp.emptyText')} />
  )
  return (
    <div className="space-y-6">
      <ScopeFilter searchLabel={t('mcp.search')} filters={filters} onChange={setFilters} />
      {newScope === undefined && <Notice>{t('mcp.cannotCreate')}</Notice>}
      <Section
        title={t('mcp.servers')}
        text={t('mcp.text')}
        action={
          newScope !== undefined && (
            <Button variant="primary" onClick={() => setAdding(true)}>
              <Plus />
              {t('mcp.add')}
            </Button>
          )
        }
      >
        <Rows query={servers} empty={empty}>
          {(server) => <ServerRow key={server.server_id} server={server} />}
        </Rows>
      </Section>
      {adding && <ServerDialog teamId={newScope} onSaved={clear} onClose={() => setAdding(false)} />}
    </div>
  )
}
