import { useTranslation } from 'react-i18next'
import type { Schemas } from '@/api/types'
import { Dot } from '@/ui/Dot'

const TONES = { Critical: 'danger', Warning: 'warning', Info: 'accent' } as const

export function IncidentDot({ incident: { status, severity } }: { incident: Schemas['IncidentInfo'] }) {
  const { t } = useTranslation()
  if (status === 'resolved') return <Dot tone="success" label={t('incidents.statuses.resolved')} />
  return <Dot tone={TONES[severity]} label={t(`incidents.severities.${severity}`)} />
}
