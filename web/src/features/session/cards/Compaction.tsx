import { FoldVertical } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { Schemas } from '@/api/types'
import { formatNumber } from '@/lib/format'
import { Disclosure, LINE } from '@/ui/Disclosure'
import { Spinner } from '@/ui/Spinner'
import { CitedText } from '../citations/CitedText'
import type { Outline } from '../outline'
import { Elapsed } from './Working'

export function Compacting({ part, parts, since }: NonNullable<Outline['compacting']>) {
  const { t } = useTranslation()
  const position = t('compaction.part', { part, parts })
  return (
    <p role="status" className={`${LINE} flex-wrap gap-y-0`}>
      <Spinner className="text-accent" />
      {t('compaction.running')}
      <Elapsed since={since} />
      <span
        role="progressbar"
        aria-label={position}
        aria-valuenow={part - 1}
        aria-valuemax={parts}
        className="flex w-16 gap-0.5"
      >
        {Array.from({ length: parts }, (_, index) => (
          <span
            key={index}
            className={`h-1 flex-1 rounded-full ${index === part - 1 ? 'animate-pulse bg-accent/40' : index < part ? 'bg-accent' : 'bg-line'}`}
          />
        ))}
      </span>
      {parts > 1 && <span className="text-xs tabular-nums">{position}</span>}
    </p>
  )
}

/** It unfolds to what the agent still knows of the earlier conversation. */
export function Compacted({ detail }: { detail: Schemas['CompactedDetail'] }) {
  const { t } = useTranslation()
  const sizes = { before: formatNumber(detail.tokens_before), after: formatNumber(detail.tokens_after) }
  return (
    <Disclosure
      summary={
        <>
          <FoldVertical />
          <span className="truncate">{t('compaction.done')}</span>
          <span className="shrink-0 text-xs tabular-nums">{t('compaction.sizes', sizes)}</span>
        </>
      }
    >
      <div className="mb-2 ml-6 space-y-2 text-sm text-muted">
        <CitedText text={detail.summary} streaming={false} />
        {detail.manifest && <p className="whitespace-pre-wrap wrap-anywhere">{detail.manifest}</p>}
      </div>
    </Disclosure>
  )
}
