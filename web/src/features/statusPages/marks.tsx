import { CircleAlert, CircleCheck, CircleMinus, CircleX, Clock } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { Badge } from '@/ui/Badge'
import { TONES, type Tone } from '@/ui/tones'
import type { Affected, ComponentStatus, Status } from './pages'

const COMPONENT_LOOKS = {
  operational: { Icon: CircleCheck, tone: 'success' },
  under_maintenance: { Icon: Clock, tone: 'accent' },
  degraded: { Icon: CircleMinus, tone: 'warning' },
  partial_outage: { Icon: CircleAlert, tone: 'warning' },
  full_outage: { Icon: CircleX, tone: 'danger' },
} as const

const STATUS_TONES: Record<Status, Tone> = {
  investigating: 'danger',
  identified: 'warning',
  monitoring: 'accent',
  resolved: 'success',
  scheduled: 'neutral',
  ongoing: 'accent',
  completed: 'success',
}

export function ComponentIcon({ status }: { status: ComponentStatus }) {
  const { Icon, tone } = COMPONENT_LOOKS[status]
  return <Icon className={TONES[tone].text} />
}

export function ComponentBadge({ status }: { status: ComponentStatus }) {
  const { t } = useTranslation()
  const { Icon, tone } = COMPONENT_LOOKS[status]
  return (
    <Badge tone={tone}>
      <Icon />
      {t(`statusPages.componentStatus.${status}`)}
    </Badge>
  )
}

export function StatusBadge({ status }: { status: Status }) {
  const { t } = useTranslation()
  return <Badge tone={STATUS_TONES[status]}>{t(`statusPages.status.${status}`)}</Badge>
}

export function ComponentChips({ components }: { components: Affected[] }) {
  const { t } = useTranslation()
  if (components.length === 0) return null
  return (
    <ul aria-label={t('statusPages.affected')} className="flex flex-wrap gap-1.5">
      {components.map(({ component_id, name, status }) => {
        const label = t(`statusPages.componentStatus.${status}`)
        return (
          <li
            key={component_id}
            title={`${name} · ${label}`}
            className="relative flex items-center gap-1.5 rounded-lg border px-2 py-0.5 text-sm wrap-anywhere"
          >
            <ComponentIcon status={status} />
            {name}
            <span className="sr-only"> · {label}</span>
          </li>
        )
      })}
    </ul>
  )
}
