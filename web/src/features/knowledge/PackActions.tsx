import { useNavigate } from '@tanstack/react-router'
import { Ellipsis } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { MoveButton, MoveDialog } from '@/features/scope/MoveButton'
import { IconButton } from '@/ui/Button'
import { FormDialog } from '@/ui/Dialog'
import { Menu, MenuGroup, MenuItem } from '@/ui/Menu'
import { useDrafts } from './drafts'
import { refreshPacks, type Pack } from './packs'

export function PackActions({ pack }: { pack: Pack }) {
  const { t } = useTranslation()
  const navigate = useNavigate()
  const [asking, setAsking] = useState<'move' | 'delete'>()
  const drafts = useDrafts(pack.team_id)

  async function move(team: number) {
    await call('knowledge/pack/update', { pack_id: pack.id, team_id: team })
    await navigate({ to: '/knowledge', search: { team } })
    await refreshPacks()
  }

  async function remove() {
    await call('knowledge/pack/delete', { pack_id: pack.id })
    drafts.clear()
    await navigate({ to: '/knowledge' })
    await refreshPacks()
  }

  if (!pack.can_edit) return <MoveButton resource={pack} onMove={move} />
  const onClose = () => setAsking(undefined)
  return (
    <>
      <Menu
        trigger={
          <IconButton label={t('knowledge.actions')}>
            <Ellipsis />
          </IconButton>
        }
      >
        <MenuGroup>
          <MenuItem onClick={() => setAsking('move')}>{t('knowledge.movePack')}</MenuItem>
          <MenuItem onClick={() => setAsking('delete')}>{t('knowledge.deletePack')}</MenuItem>
        </MenuGroup>
      </Menu>
      {asking === 'move' && <MoveDialog resource={pack} onMove={move} onClose={onClose} />}
      {asking === 'delete' && (
        <FormDialog
          title={t('knowledge.deletePackQuestion', { name: pack.name })}
          description={t('knowledge.deletePackText', { files: t('composer.fileCount', { count: pack.files.length }) })}
          submitLabel={t('knowledge.deletePack')}
          variant="danger"
          onSubmit={remove}
          onClose={onClose}
        />
      )}
    </>
  )
}
