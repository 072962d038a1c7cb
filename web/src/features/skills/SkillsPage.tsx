import { useNavigate, useSearch } from '@tanstack/react-router'
import { Upload } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useFileDrop } from '@/features/composer/useFileDrop'
import { useScopeFilters } from '@/features/scope/filters'
import { useEditableScopes } from '@/features/scope/scopes'
import { toast, toastError } from '@/ui/Toasts'
import { SkillDetail } from './SkillDetail'
import { SkillList } from './SkillList'
import type { Skill } from './skills'
import { UploadDialog } from './UploadDialog'

export function SkillsPage() {
  const { t } = useTranslation()
  const navigate = useNavigate()
  const { skill: opened } = useSearch({ strict: false })
  // Here, so that they are still set on coming back from a skill.
  const scopeFilters = useScopeFilters()
  const mayCreate = useEditableScopes().length > 0
  const [upload, setUpload] = useState<{ file?: File; replacing?: Skill }>()
  const choose = (file: File) => setUpload((open) => ({ ...open, file }))
  const replace = (replacing: Skill) => setUpload({ replacing })

  const dragging = useFileDrop(async (dropped) => {
    const [first, ...others] = await dropped
    if (!mayCreate) toastError(t('skills.cannotCreate'))
    else if (first instanceof File && others.length === 0) choose(first)
    else toastError(t('skills.dropOne'))
  })

  function uploaded({ name, skill_id }: Skill) {
    toast(t('skills.saved', { name }))
    if (!upload?.replacing) scopeFilters.clear()
    if (opened && opened !== skill_id) void navigate({ to: '/plugins/skills', search: { skill: skill_id } })
  }

  return (
    <div>
      {opened ? (
        <SkillDetail key={opened} skillId={opened} onReplace={replace} />
      ) : (
        <SkillList {...scopeFilters} onUpload={mayCreate ? () => setUpload({}) : undefined} onReplace={replace} />
      )}
      {upload && (
        <UploadDialog
          {...upload}
          preferredScope={scopeFilters.filters.teamId}
          onChoose={choose}
          onSaved={uploaded}
          onClose={() => setUpload(undefined)}
        />
      )}
      {dragging && mayCreate && !upload && (
        <p className="pointer-events-none fixed inset-3 z-10 flex items-center justify-center gap-2 rounded-2xl border-2 border-dashed border-accent bg-raised/90 font-medium text-accent">
          <Upload />
          {t('skills.drop')}
        </p>
      )}
    </div>
  )
}
