import { ArrowRight, ChartLine, GitCommitHorizontal, ScrollText, Waypoints } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { Report, Schemas } from '@/api/types'
import { formatQuantity } from '@/lib/format'
import { TimeChart } from '@/ui/chart/TimeChart'
import { Disclosure } from '@/ui/Disclosure'
import { CodeBlock } from '@/ui/markdown/CodeBlock'

const ICONS = { metric: ChartLine, log: ScrollText, call: Waypoints, change: GitCommitHorizontal }

export function EvidenceTile({ evidence, report }: { evidence: Schemas['Evidence']; report: Report }) {
  const { t } = useTranslation()
  const { kind, before, after, unit, chart, sample } = evidence
  const Icon = ICONS[kind]
  const sampleLabel = t(kind === 'log' ? 'findings.sampleLine' : 'findings.sampleTrace')
  return (
    // Two rows of the list's grid, so that charts side by side line up.
    <li className="row-span-2 grid grid-cols-1 grid-rows-subgrid rounded-lg border p-3 @xl:last:odd:col-span-2">
      <div className="space-y-1.5">
        <p className="flex items-center gap-1.5 text-xs text-muted">
          <Icon className="size-3.5" />
          <span className="shrink-0">{t(`findings.kind.${kind}`)}</span>
          <span className="ml-auto truncate pl-2" title={evidence.source}>
            {evidence.source}
          </span>
        </p>
        {after !== null && (
          <p className="flex flex-wrap items-center gap-x-2 text-[17px] tracking-tight tabular-nums">
            {before !== null && (
              <>
                <span className="sr-only">{t('findings.before')}</span>
                <span className="text-muted">{formatQuantity(before, unit)}</span>
                <ArrowRight className="size-3.5 text-muted" />
              </>
            )}
            <span className="sr-only">{t('findings.after')}</span>
            <span className="font-semibold">{formatQuantity(after, unit)}</span>
          </p>
        )}
        <p className="text-sm wrap-anywhere">{evidence.summary}</p>
      </div>
      <div className="space-y-1.5">
        {chart && chart.times_ms.length > 0 && (
          <TimeChart chart={chart} markMs={report.onset_ms} zone={report.timezone} />
        )}
        {kind === 'log' && (
          <p className="rounded-md bg-sunken px-2 py-1.5">
            <samp className="line-clamp-5 text-xs wrap-anywhere">{evidence.subject}</samp>
          </p>
        )}
        {sample && (
          <Disclosure summary={sampleLabel}>
            <CodeBlock label={evidence.source} code={sample} />
          </Disclosure>
        )}
      </div>
    </li>
  )
}
