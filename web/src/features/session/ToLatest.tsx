import { ArrowDown } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { IconButton } from '@/ui/Button'

/** Floats above whatever follows a transcript. */
export function ToLatest({ onClick }: { onClick: () => void }) {
  const { t } = useTranslation()
  return (
    <div className="absolute -top-11 left-1/2 -translate-x-1/2 rounded-lg bg-raised">
      <IconButton label={t('session.toLatest')} variant="secondary" onClick={onClick}>
        <ArrowDown />
      </IconButton>
    </div>
  )
}
