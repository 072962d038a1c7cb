import { Link, linkOptions } from '@tanstack/react-router'
import { Bell, BellRing, ChartColumn, ListFilter, Server, Siren, X } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { classes } from '@/lib/classes'
import { keyOf, type Capsule } from './capsules'

const ICONS = {
  incident: Siren,
  alert: Bell,
  alert_event: BellRing,
  rule: ListFilter,
  host: Server,
  analytics: ChartColumn,
}

function pageOf({ kind, id, alert_id }: Capsule) {
  switch (kind) {
    case 'incident':
      return linkOptions({ to: '/incidents/$incidentId', params: { incidentId: id } })
    case 'rule':
      return linkOptions({ to: '/incidents/rules', search: { rule: id } })
    case 'host':
      return linkOptions({ to: '/incidents/hosts', search: { host: id } })
    case 'analytics':
      return linkOptions({ to: '/incidents/analytics', search: { days: Number(id) } })
    default:
      return linkOptions({ to: '/incidents/alerts', search: { alert: alert_id } })
  }
}

interface Props {
  capsules: Capsule[]
  className?: string
  /** Given while they can be removed. */
  onChange?: (capsules: Capsule[]) => void
}

/** Each opens its object in a new tab. */
export function CapsuleList({ capsules, className, onChange }: Props) {
  const { t } = useTranslation()
  if (capsules.length === 0) return null
  return (
    <ul aria-label={t('references.title')} className={classes('flex max-w-full flex-wrap gap-1.5', className)}>
      {capsules.map((capsule) => {
        const { kind, id } = capsule
        const Icon = ICONS[kind]
        const name = kind === 'analytics' ? t('references.days', { count: Number(id) }) : capsule.title
        return (
          <li
            key={keyOf(capsule)}
            className="flex h-7 max-w-104 min-w-0 items-center rounded-full bg-accent-soft text-xs pointer-coarse:h-9"
          >
            <Link
              {...pageOf(capsule)}
              target="_blank"
              title={name}
              className="group/capsule flex h-full min-w-0 items-center gap-1.5 rounded-full px-2.5"
            >
              <Icon className="size-3.5 text-accent" />
              <span className="shrink-0 font-medium text-accent">{t(`references.kinds.${kind}`)}</span>{' '}
              <span className="truncate group-hover/capsule:underline">{name}</span>
            </Link>
            {onChange && (
              <button
                type="button"
                aria-label={t('references.remove', { name })}
                className="-ml-2 rounded-full p-2 text-muted hover:text-ink pointer-coarse:p-3"
                onClick={(event) => {
                  event.currentTarget.form?.querySelector('textarea')?.focus()
                  onChange(capsules.filter((each) => each !== capsule))
                }}
              >
                <X className="size-3" />
              </button>
            )}
          </li>
        )
      })}
    </ul>
  )
}
