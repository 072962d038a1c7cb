import { useQuery } from '@tanstack/react-query'
import { useNavigate } from '@tanstack/react-router'
import { WandSparkles } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import type { PreviewTarget } from '@/features/artifacts/preview'
import { useEditableScopes } from '@/features/scope/scopes'
import { Button } from '@/ui/Button'
import { Notice } from '@/ui/Notice'
import { toastWithAction } from '@/ui/Toasts'
import { listingQuery } from './archive'
import { SaveDialog } from './SaveDialog'
import { SkillFiles } from './SkillFiles'
import type { Skill } from './skills'

/** A `.skill` file in the artifact preview. */
export function SkillPreview({ target }: { target: PreviewTarget }) {
  const { t } = useTranslation()
  const navigate = useNavigate()
  const source = { file_id: target.fileId, share_token: target.shareToken }
  const listing = useQuery(listingQuery(source)).data
  const mayCreate = useEditableScopes().length > 0
  const [saving, setSaving] = useState(false)

  function saved({ name, skill_id }: Skill) {
    const open = () => void navigate({ to: '/plugins/skills', search: { skill: skill_id } })
    toastWithAction(t('skills.saved', { name }), t('scope.view'), open)
  }

  return (
    <>
      {listing && (
        <div className="space-y-2 border-b px-4 py-3">
          {listing.problem ? (
            <Notice tone="warning" title={t('skills.cannotSave')}>
              {listing.problem}
            </Notice>
          ) : (
            <div className="flex items-start gap-3">
              <div className="min-w-0 flex-1 wrap-anywhere">
                <p className="font-medium">/{listing.skill_name}</p>
                <p className="text-sm text-muted">{listing.description}</p>
              </div>
              <Button variant="primary" disabled={!mayCreate} onClick={() => setSaving(true)}>
                <WandSparkles />
                {t('skills.save')}
              </Button>
            </div>
          )}
          {!mayCreate && <Notice>{t('skills.cannotCreate')}</Notice>}
        </div>
      )}
      <SkillFiles source={source} />
      {saving && (
        <SaveDialog
          title={t('skills.saveTitle', { name: listing?.skill_name })}
          description={t('skills.trust')}
          submitLabel={t('common.save')}
          save={(destination) => call('skill/save', { ...source, ...destination })}
          onSaved={saved}
          onClose={() => setSaving(false)}
        />
      )}
    </>
  )
}
