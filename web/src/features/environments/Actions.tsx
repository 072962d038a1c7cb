import { useNavigate } from '@tanstack/react-router'
import { Ellipsis, Globe, ScrollText, Trash2 } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { useIsAdmin } from '@/api/queries'
import { EnableSwitch } from '@/features/scope/EnableSwitch'
import { IconButton } from '@/ui/Button'
import { FormDialog } from '@/ui/Dialog'
import { Menu, MenuGroup, MenuItem } from '@/ui/Menu'
import { CheckDialog } from './CheckDialog'
import { refreshEnvironments, type Environment } from './list'

/** What an editor can do with either kind of environment. `items` joins the menu. */
export function Actions(props: { environment: Environment; editButton: ReactNode; items?: ReactNode }) {
  const { t } = useTranslation()
  const isAdmin = useIsAdmin()
  const navigate = useNavigate()
  const [open, setOpen] = useState<'check' | 'delete'>()
  const { environment } = props
  const { environment_id, name, kind } = environment
  const close = () => setOpen(undefined)
  return (
    <>
      <EnableSwitch
        resource={environment}
        onChange={(enabled) =>
          call(enabled ? 'environment/enable' : 'environment/disable', { environment_id }).then(refreshEnvironments)
        }
      />
      {props.editButton}
      <Menu
        trigger={
          <IconButton label={t('environments.more')}>
            <Ellipsis />
          </IconButton>
        }
      >
        <MenuGroup>
          <MenuItem onClick={() => setOpen('check')}>
            <Globe />
            {t('urlCheck.open')}
          </MenuItem>
          {isAdmin && (
            <MenuItem onClick={() => navigate({ to: '/settings/audit', search: { resource_id: environment_id } })}>
              <ScrollText />
              {t('audit.title')}
            </MenuItem>
          )}
        </MenuGroup>
        <MenuGroup>
          {props.items}
          <MenuItem onClick={() => setOpen('delete')}>
            <Trash2 />
            {t('common.delete')}
          </MenuItem>
        </MenuGroup>
      </Menu>
      {open === 'check' && <CheckDialog environment={environment} onClose={close} />}
      {open === 'delete' && (
        <FormDialog
          title={t('common.deleteQuestion', { name })}
          description={t(kind === 'byoc' ? 'runners.deleteConsequence' : 'templates.deleteConsequence')}
          submitLabel={t('common.delete')}
          variant="danger"
          onSubmit={() => call('environment/delete', { environment_id }).then(refreshEnvironments)}
          onClose={close}
        />
      )}
    </>
  )
}
