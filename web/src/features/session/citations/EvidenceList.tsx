import { useTranslation } from 'react-i18next'
import type { Citation } from '@/api/types'
import { Badge } from '@/ui/Badge'
import { useSessionTools } from '../context'
import { VerdictIcon } from './Verdict'

export function EvidenceTally({ evidence }: { evidence: Citation[] }) {
  const { t } = useTranslation()
  const verified = evidence.filter((citation) => citation.verified).length
  return (
    <>
      <VerdictIcon verified={verified === evidence.length} />
      {t('citations.tally', { verified, count: evidence.length })}
    </>
  )
}

/** Every quote of an answer, to be read at a glance, and where nothing can hover. */
export function EvidenceList({ evidence }: { evidence: Citation[] }) {
  const { t } = useTranslation()
  const { showEvidence } = useSessionTools()
  return (
    <ol aria-label={t('citations.list')} className="card divide-y overflow-hidden">
      {evidence.map((citation, place) => (
        <li key={place}>
          <button
            type="button"
            aria-haspopup="dialog"
            className="flex w-full items-center gap-2.5 px-3 py-2 text-left text-xs -outline-offset-2 hover:bg-hover pointer-coarse:py-3"
            onClick={() => showEvidence({ evidence, place })}
          >
            <span className="w-4 shrink-0 text-center text-muted tabular-nums">{place + 1}</span>
            <span className="min-w-0 flex-1 font-mono wrap-anywhere">{citation.quote}</span>
            <Badge tone={citation.verified ? 'success' : 'warning'}>
              {t(citation.verified ? 'citations.verified' : 'citations.unverified')}
            </Badge>
          </button>
        </li>
      ))}
    </ol>
  )
}
