import { useQuery } from '@tanstack/react-query'
import { Database, Plus } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { useScopeFilters } from '@/features/scope/filters'
import { RowActions } from '@/features/scope/RowActions'
import { ScopeBadge } from '@/features/scope/ScopeBadge'
import { ScopeFilter } from '@/features/scope/ScopeFilter'
import { useEditableScopes } from '@/features/scope/scopes'
import { joinDetails, Rows, Section } from '@/features/settings/Section'
import { usePageTitle } from '@/lib/hooks'
import { Badge } from '@/ui/Badge'
import { Button } from '@/ui/Button'
import { Notice } from '@/ui/Notice'
import { EmptyState } from '@/ui/States'
import { SourceDialog } from './SourceDialog'
import { refreshSources, typesQuery, useSourceList, type Source } from './sources'

export function DataSourcesPage() {
  const { t } = useTranslation()
  const { filters, setFilters, clear, isFiltered, request } = useScopeFilters()
  const sources = useSourceList(request)
  const types = useQuery(typesQuery).data
  const canCreate = useEditableScopes().length > 0
  const [adding, setAdding] = useState(false)
  usePageTitle(t('dataSources.title'))
  const empty = isFiltered ? (
    <p className="px-4 py-6 text-center text-sm text-muted">{t('scope.noMatch')}</p>
  ) : (
    <EmptyState icon={Database} title={t('dataSources.empty')} text={t('dataSources.emptyText')} />
  )
  return (
    <div className="space-y-6">
      <ScopeFilter searchLabel={t('dataSources.search')} filters={filters} onChange={setFilters} />
      {!canCreate && <Notice>{t('dataSources.cannotCreate')}</Notice>}
      <Section
        title={t('dataSources.title')}
        text={t('dataSources.text')}
        action={
          canCreate && (
            <Button variant="primary" onClick={() => setAdding(true)}>
              <Plus />
              {t('dataSources.add')}
            </Button>
          )
        }
      >
        <Rows query={sources} empty={empty}>
          {(source) => (
            <SourceRow
              key={source.datasource_id}
              source={source}
              typeTitle={types?.find(({ type }) => type === source.type)?.title}
            />
          )}
        </Rows>
      </Section>
      {adding && <SourceDialog onSaved={clear} onClose={() => setAdding(false)} />}
    </div>
  )
}

function SourceRow({ source, typeTitle }: { source: Source; typeTitle?: string }) {
  const { t } = useTranslation()
  // As it was when the form opened, so that only what was changed there is saved.
  const [opened, setOpened] = useState<Source>()
  const { datasource_id, environment_id, environment_name: name } = source
  return (
    <li className="flex items-center gap-3 py-3 pr-2 pl-4">
      <div className="relative min-w-0 flex-1">
        <p className="flex flex-wrap items-center gap-x-2 gap-y-0.5">
          <button
            type="button"
            className="rounded-sm text-left font-medium wrap-anywhere after:absolute after:-inset-y-2 after:right-0 after:-left-4 hover:underline"
            onClick={() => setOpened(source)}
          >
            {source.name}
          </button>
          {!source.enabled && <Badge tone="warning">{t('scope.disabled')}</Badge>}
          {environment_id && !name && <Badge tone="danger">{t('dataSources.runnerGone')}</Badge>}
          <ScopeBadge resource={source} />
        </p>
        <p className="line-clamp-2 text-sm text-muted wrap-anywhere">{source.description}</p>
        <p className="truncate text-xs/5 text-muted">
          {joinDetails(typeTitle, source.url, name && t('dataSources.through', { name }))}
        </p>
      </div>
      <RowActions
        resource={source}
        resourceId={datasource_id}
        deleteConsequence={t('dataSources.deleteConsequence')}
        onOpen={() => setOpened(source)}
        onEnable={(on) => call(on ? 'datasource/enable' : 'datasource/disable', { datasource_id }).then(refreshSources)}
        onMove={(team_id) => call('datasource/update', { datasource_id, team_id }).then(refreshSources)}
        onDelete={() => call('datasource/delete', { datasource_id }).then(refreshSources)}
      />
      {opened && <SourceDialog source={opened} onClose={() => setOpened(undefined)} />}
    </li>
  )
}
