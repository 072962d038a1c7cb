import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { CredentialLine } from '@/features/credentials/CredentialLine'
import { RowActions } from '@/features/scope/RowActions'
import { ScopeBadge } from '@/features/scope/ScopeBadge'
import { joinDetails } from '@/features/settings/Section'
import { Badge } from '@/ui/Badge'
import { ServerDialog } from './ServerDialog'
import { destinationOf, refreshServers, type Server } from './servers'

export function ServerRow({ server }: { server: Server }) {
  const { t } = useTranslation()
  // As it was when the form opened, so that only what was changed there is saved.
  const [opened, setOpened] = useState<Server>()
  const { server_id } = server
  const destination = destinationOf(server)
  return (
    <li className="py-3 pr-2 pl-4">
      <div className="flex items-center gap-3">
        <div className="min-w-0 flex-1">
          <p className="flex flex-wrap items-center gap-x-2 gap-y-0.5">
            <span className="font-medium wrap-anywhere">{server.name}</span>
            {!server.enabled && <Badge tone="warning">{t('scope.disabled')}</Badge>}
            <ScopeBadge resource={server} />
          </p>
          <p className="line-clamp-2 text-sm text-muted wrap-anywhere">{server.description}</p>
          <p className="truncate text-xs/5 text-muted">
            {joinDetails(t(`mcp.transports.${server.transport}`), destination)}
          </p>
        </div>
        <RowActions
          resource={server}
          resourceId={server_id}
          deleteConsequence={t('mcp.deleteConsequence')}
          onOpen={() => setOpened(server)}
          onEnable={(on) => call(on ? 'mcp/server/enable' : 'mcp/server/disable', { server_id }).then(refreshServers)}
          onMove={(team_id) => call('mcp/server/update', { server_id, team_id }).then(refreshServers)}
          onDelete={() => call('mcp/server/delete', { server_id }).then(refreshServers)}
        />
      </div>
      <div className="mt-2 pr-2 empty:hidden">
        <CredentialLine resourceId={server_id} endpoint={server} destination={destination} />
      </div>
      {opened && <ServerDialog server={opened} onClose={() => setOpened(undefined)} />}
    </li>
  )
}
