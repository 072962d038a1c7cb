import { Link } from '@tanstack/react-router'
import { ScanSearch } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { classes } from '@/lib/classes'
import { buttonClass, type ButtonVariant } from '@/ui/Button'

interface Props {
  kind: 'incident' | 'alert' | 'alert_event' | 'rule' | 'host' | 'analytics'
  id: string | number
  variant?: ButtonVariant
  /** For a table's row: quiet, and only an icon on a phone. */
  compact?: boolean
  /** Tells a list's buttons apart for a screen reader. */
  name?: string
  className?: string
}

/** Opens a new chat with the object's capsule in the message box. */
export function InvestigateButton({ kind, id, compact, variant, name, className }: Props) {
  const { t } = useTranslation()
  return (
    <Link
      to="/"
      search={{ ref: `${kind}:${id}` }}
      aria-label={name ? t('references.investigateNamed', { name }) : t('references.investigate')}
      className={classes(buttonClass(variant ?? (compact ? 'ghost' : 'primary')), className)}
    >
      <ScanSearch />
      <span className={classes(compact && 'max-sm:hidden')}>{t('references.investigate')}</span>
    </Link>
  )
}
