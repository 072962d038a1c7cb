import { ShieldAlert, ShieldCheck } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { Citation } from '@/api/types'
import { classes } from '@/lib/classes'

export function VerdictIcon({ verified }: { verified: boolean }) {
  return verified ? <ShieldCheck className="text-success" /> : <ShieldAlert className="text-warning" />
}

/** What the check found, in a sentence. */
export function Verdict({ citation: { verified, call_id, source } }: { citation: Citation }) {
  const { t } = useTranslation()
  const fault = source === 0 ? 'notReported' : call_id ? 'notFound' : 'noCall'
  return (
    <p className="flex gap-2 text-sm [&>svg]:mt-0.5">
      <VerdictIcon verified={verified} />
      {t(`citations.${verified ? 'found' : fault}`)}
    </p>
  )
}

export function Quote({ citation, className }: { citation: Citation; className?: string }) {
  return (
    <blockquote
      className={classes(
        'border-l-2 pl-2.5 font-mono text-xs leading-5 wrap-anywhere',
        citation.verified ? 'border-success' : 'border-warning',
        className,
      )}
    >
      {citation.quote}
    </blockquote>
  )
}
