import { useNavigate } from '@tanstack/react-router'
import { Ellipsis, Pencil, ScrollText, Trash2 } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { useIsAdmin } from '@/api/queries'
import { CredentialLine } from '@/features/credentials/CredentialLine'
import { EnableSwitch } from '@/features/scope/EnableSwitch'
import { MoveButton } from '@/features/scope/MoveButton'
import { ScopeBadge } from '@/features/scope/ScopeBadge'
import { joinDetails } from '@/features/settings/Section'
import { Badge } from '@/ui/Badge'
import { Button, IconButton } from '@/ui/Button'
import { FormDialog } from '@/ui/Dialog'
import { Menu, MenuGroup, MenuItem } from '@/ui/Menu'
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
        <div className="flex shrink-0 items-center gap-0.5">
          {server.can_edit ? (
            <Actions server={server} onEdit={() => setOpened(server)} />
          ) : (
            <>
              <Button variant="ghost" onClick={() => setOpened(server)}>
                {t('scope.view')}
              </Button>
              <MoveButton
                resource={server}
                onMove={(team_id) => call('mcp/server/update', { server_id, team_id }).then(refreshServers)}
              />
            </>
          )}
        </div>
      </div>
      <div className="mt-2 pr-2 empty:hidden">
        <CredentialLine resourceId={server_id} endpoint={server} destination={destination} />
      </div>
      {opened && <ServerDialog server={opened} onClose={() => setOpened(undefined)} />}
    </li>
  )
}

function Actions({ server, onEdit }: { server: Server; onEdit: () => void }) {
  const { t } = useTranslation()
  const isAdmin = useIsAdmin()
  const navigate = useNavigate()
  const [deleting, setDeleting] = useState(false)
  const { server_id, name } = server
  return (
    <>
      <EnableSwitch
        resource={server}
        onChange={(enabled) =>
          call(enabled ? 'mcp/server/enable' : 'mcp/server/disable', { server_id }).then(refreshServers)
        }
      />
      <IconButton label={t('common.edit')} onClick={onEdit}>
        <Pencil />
      </IconButton>
      <Menu
        trigger={
          <IconButton label={t('environments.more')}>
            <Ellipsis />
          </IconButton>
        }
      >
        <MenuGroup>
          {isAdmin && (
            <MenuItem onClick={() => navigate({ to: '/settings/audit', search: { resource_id: server_id } })}>
              <ScrollText />
              {t('audit.title')}
            </MenuItem>
          )}
          <MenuItem onClick={() => setDeleting(true)}>
            <Trash2 />
            {t('common.delete')}
          </MenuItem>
        </MenuGroup>
      </Menu>
      {deleting && (
        <FormDialog
          title={t('common.deleteQuestion', { name })}
          description={t('mcp.deleteConsequence')}
          submitLabel={t('common.delete')}
          variant="danger"
          onSubmit={() => call('mcp/server/delete', { server_id }).then(refreshServers)}
          onClose={() => setDeleting(false)}
        />
      )}
    </>
  )
}
