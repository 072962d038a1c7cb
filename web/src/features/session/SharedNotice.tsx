import { Eye, GitFork } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { Button } from '@/ui/Button'

/** Stands in for the composer of a reader who came by a share link. */
export function SharedNotice({ onFork }: { onFork: () => void }) {
  const { t } = useTranslation()
  return (
    <div className="flex flex-wrap items-center justify-center gap-x-4 gap-y-2 rounded-2xl border bg-sunken px-4 py-3">
      <p className="flex grow items-center gap-2 text-sm max-sm:justify-center">
        <Eye className="text-muted" />
        {t('share.readOnly')}
      </p>
      <Button variant="primary" onClick={onFork}>
        <GitFork />
        {t('share.fork')}
      </Button>
    </div>
  )
}
