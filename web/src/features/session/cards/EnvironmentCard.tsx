import { Box, CircleAlert } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { Badge } from '@/ui/Badge'
import { Disclosure, LINE } from '@/ui/Disclosure'
import { Spinner } from '@/ui/Spinner'
import type { EnvironmentItem } from '../outline'

/** The initialization card: the phase in progress, then one line for the result. */
export function EnvironmentCard({ item, live }: { item: EnvironmentItem; live: boolean }) {
  const { t } = useTranslation()
  const { phase, mode, message } = item.latest

  if (phase === 'creating' || phase === 'starting') {
    return (
      <p className={LINE}>
        {live ? <Spinner /> : <Box />}
        {t(`environment.phase.${phase}`)}
      </p>
    )
  }

  const summary =
    phase === 'failed' ? (
      <>
        <CircleAlert className="text-danger" />
        <span className="text-danger">{t('environment.failed')}</span>
      </>
    ) : (
      <>
        <Box />
        {t(`environment.mode.${mode}`)}
        {message && <Badge tone="warning">{t('environment.noCommands')}</Badge>}
      </>
    )
  return (
    <Disclosure summary={summary}>
      <div className="mb-2 ml-6 space-y-1 text-sm text-muted">
        <p>{item.phases.map((step) => t(`environment.phase.${step.phase}`)).join(' → ')}</p>
        {mode === 'reclaim' && <p>{t('environment.filesReset')}</p>}
        {message && <p className="text-ink wrap-anywhere">{message}</p>}
      </div>
    </Disclosure>
  )
}
