import { useNavigate } from '@tanstack/react-router'
import { Download, Ellipsis, FolderInput, Replace, ScrollText, Trash2 } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { useIsAdmin } from '@/api/queries'
import { EnableSwitch } from '@/features/scope/EnableSwitch'
import { MoveButton, MoveDialog } from '@/features/scope/MoveButton'
import { IconButton } from '@/ui/Button'
import { FormDialog } from '@/ui/Dialog'
import { Menu, MenuGroup, MenuItem } from '@/ui/Menu'
import { downloadSkill, refreshSkills, type Skill } from './skills'

export function SkillActions({ skill, onReplace }: { skill: Skill; onReplace: (skill: Skill) => void }) {
  const { t } = useTranslation()
  const isAdmin = useIsAdmin()
  const navigate = useNavigate()
  const [open, setOpen] = useState<'move' | 'delete'>()
  const { skill_id, name } = skill
  const close = () => setOpen(undefined)
  const move = (team_id: number) => call('skill/update', { skill_id, team_id }).then(refreshSkills)

  async function remove() {
    await call('skill/delete', { skill_id })
    await navigate({ to: '/plugins/skills', replace: true, resetScroll: false })
    await refreshSkills()
  }

  if (!skill.can_edit) {
    return (
      <div className="flex shrink-0 items-center gap-0.5">
        <MoveButton resource={skill} onMove={move} />
        <IconButton label={t('skills.downloadNamed', { name })} onClick={() => downloadSkill(skill)}>
          <Download />
        </IconButton>
      </div>
    )
  }
  return (
    <div className="flex shrink-0 items-center gap-0.5">
      <EnableSwitch
        resource={skill}
        onChange={(enabled) => call(enabled ? 'skill/enable' : 'skill/disable', { skill_id }).then(refreshSkills)}
      />
      <Menu
        trigger={
          <IconButton label={t('skills.more', { name })}>
            <Ellipsis />
          </IconButton>
        }
      >
        <MenuGroup>
          <MenuItem onClick={() => onReplace(skill)}>
            <Replace />
            {t('skills.replace')}
          </MenuItem>
          <MenuItem onClick={() => downloadSkill(skill)}>
            <Download />
            {t('artifacts.download')}
          </MenuItem>
          <MenuItem onClick={() => setOpen('move')}>
            <FolderInput />
            {t('scope.move')}
          </MenuItem>
          {isAdmin && (
            <MenuItem onClick={() => navigate({ to: '/settings/audit', search: { resource_id: skill_id } })}>
              <ScrollText />
              {t('audit.title')}
            </MenuItem>
          )}
        </MenuGroup>
        <MenuGroup>
          <MenuItem onClick={() => setOpen('delete')}>
            <Trash2 />
            {t('common.delete')}
          </MenuItem>
        </MenuGroup>
      </Menu>
      {open === 'move' && <MoveDialog resource={skill} onMove={move} onClose={close} />}
      {open === 'delete' && (
        <FormDialog
          title={t('common.deleteQuestion', { name })}
          description={t('skills.deleteConsequence')}
          submitLabel={t('common.delete')}
          variant="danger"
          onSubmit={remove}
          onClose={close}
        />
      )}
    </div>
  )
}
