import { Upload } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { AttachMenu } from '@/features/composer/AttachMenu'
import type { Offer } from '@/features/composer/folders'
import { useFileDrop } from '@/features/composer/useFileDrop'
import { useReadOnlyReason } from '@/features/scope/scopes'
import { Button } from '@/ui/Button'
import { toastError } from '@/ui/Toasts'
import type { Pack } from './packs'
import { UploadDialog, type Offered } from './UploadDialog'
import { isFolder, MAX_OFFERED_FILES, shouldKeepNames } from './uploadPlan'

export function UploadButton({ onOffer }: { onOffer: (offers: Offer[]) => void }) {
  const { t } = useTranslation()
  return (
    <AttachMenu
      onOffer={onOffer}
      trigger={
        <Button>
          <Upload />
          {t('knowledge.upload.action')}
        </Button>
      }
    />
  )
}

/** Takes what is picked or dropped. `view` is the drop target and the dialog. */
export function useUpload(pack: Pack) {
  const { t } = useTranslation()
  const readOnlyReason = useReadOnlyReason(pack)
  const [offered, setOffered] = useState<Offered>()

  async function offer(offers: Offer[]) {
    const count = offers.reduce((sum, each) => sum + (isFolder(each) ? each.entries.length : 1), 0)
    if (!pack.can_edit) toastError(readOnlyReason)
    else if (count > MAX_OFFERED_FILES) toastError(t('knowledge.upload.tooMany'))
    else if (offers.length > 0 && !offered) {
      setOffered({ offers, files: pack.files, keepNames: await shouldKeepNames(offers, pack.files) })
    }
  }

  const dragging = useFileDrop((offers) => void offers.then(offer), MAX_OFFERED_FILES)
  const view = offered ? (
    <UploadDialog pack={pack} offered={offered} onClose={() => setOffered(undefined)} />
  ) : (
    dragging &&
    pack.can_edit && (
      <p className="pointer-events-none absolute inset-2 flex items-center justify-center gap-2 rounded-2xl border-2 border-dashed border-accent bg-raised/95 p-4 font-medium text-accent wrap-anywhere">
        <Upload />
        {t('knowledge.upload.drop', { name: pack.name })}
      </p>
    )
  )
  return { offer: (offers: Offer[]) => void offer(offers), view }
}
