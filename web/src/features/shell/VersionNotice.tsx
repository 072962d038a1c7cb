import { useQuery } from '@tanstack/react-query'
import { Sparkles, X } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { serverQuery } from '@/api/queries'
import { useRemembered } from '@/lib/storage'
import { Button, IconButton } from '@/ui/Button'

const CHECK_MS = 5 * 60_000
/** The server writes this into the page. The development server doesn't. */
const RUNNING_BUILD = document.querySelector<HTMLMetaElement>('meta[name=build-id]')?.content

/** Says so when the server has a console other than the one that this tab runs. */
export function VersionNotice() {
  const { t } = useTranslation()
  const served = useQuery({ ...serverQuery, refetchInterval: CHECK_MS }).data?.build_id
  const [dismissed, dismiss] = useRemembered('dismissedBuild')
  if (!RUNNING_BUILD || !served || served === RUNNING_BUILD || served === dismissed) return null
  return (
    <div role="status" className="flex items-center gap-1 rounded-lg bg-accent-soft py-1.5 pr-1.5 pl-3 text-sm">
      <Sparkles className="text-accent" />
      <p className="mx-1.5 min-w-0 flex-1">{t('shell.newVersion')}</p>
      <Button onClick={() => location.reload()}>{t('shell.refresh')}</Button>
      <IconButton label={t('common.close')} onClick={() => dismiss(served)}>
        <X />
      </IconButton>
    </div>
  )
}
