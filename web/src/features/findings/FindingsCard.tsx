import { Activity } from 'lucide-react'
import { memo, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { Report, Schemas } from '@/api/types'
import { classes } from '@/lib/classes'
import { formatNumber, formatTime, knownZone } from '@/lib/format'
import { Badge } from '@/ui/Badge'
import { Button } from '@/ui/Button'
import { Disclosure } from '@/ui/Disclosure'
import { EvidenceTile } from './EvidenceTile'
import { Sources } from './Sources'

const FIRST_SUSPECTS = 4

export const FindingsCard = memo(function FindingsCard({ report }: { report: Report }) {
  const { t, i18n } = useTranslation()
  const [showAll, setShowAll] = useState(false)
  const suspects = showAll ? report.suspects : report.suspects.slice(0, FIRST_SUSPECTS)
  const hidden = report.suspects.length - suspects.length
  return (
    <section aria-label={t('findings.title')} className="card @container overflow-hidden">
      <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-1 bg-sunken px-4 py-2.5">
        <h2 className="flex items-center gap-2 text-sm font-medium">
          <Activity className="text-accent" />
          {t('findings.title')}
        </h2>
        {report.onset_ms > 0 && (report.anomalous || report.onset_given) && (
          <p className="text-xs text-muted">
            {t(report.onset_given ? 'findings.onsetGiven' : 'findings.onsetFound', {
              time: formatTime(report.onset_ms, 'full', i18n.language, report.timezone),
              zone: knownZone(report.timezone),
            })}
          </p>
        )}
      </div>
      {!report.anomalous && <p className="border-t px-4 py-3 text-sm">{t('findings.nothingStandsOut')}</p>}
      <ol>
        {suspects.map((suspect, index) => (
          <SuspectRow key={suspect.service} suspect={suspect} rank={index + 1} report={report} />
        ))}
      </ol>
      {hidden > 0 && (
        <div className="border-t px-1 py-1">
          <Button variant="ghost" onClick={() => setShowAll(true)}>
            {t('findings.moreSuspects', { count: hidden })}
          </Button>
        </div>
      )}
      <Sources report={report} />
    </section>
  )
})

function SuspectRow({ suspect, rank, report }: { suspect: Schemas['Suspect']; rank: number; report: Report }) {
  const { t } = useTranslation()
  const leading = rank === 1 && report.anomalous
  const share = suspect.score / (report.suspects[0]?.score || 1)
  return (
    <li className="border-t">
      <Disclosure
        defaultOpen={leading}
        className="flex w-full items-center gap-2.5 px-4 py-2.5 -outline-offset-2 hover:bg-hover"
        summary={
          <>
            <span className="w-4 shrink-0 text-center text-xs text-muted tabular-nums">{rank}</span>
            <span className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2">
              <span className={classes('wrap-anywhere', leading ? 'text-[15px] font-semibold' : 'font-medium')}>
                {suspect.service}
              </span>
              {leading && <Badge tone="danger">{t('findings.mostLikely')}</Badge>}
            </span>
            <span className="h-1 w-10 shrink-0 overflow-hidden rounded-full bg-line @md:w-20">
              <span
                className={classes('block h-full rounded-full', leading ? 'bg-danger' : 'bg-muted')}
                style={{ width: `${Math.max(2, share * 100)}%` }}
              />
            </span>
            <span className="w-10 shrink-0 text-right text-xs text-muted tabular-nums" title={t('findings.score')}>
              {formatNumber(suspect.score)}
            </span>
          </>
        }
      >
        <ul className="grid grid-cols-1 gap-2.5 px-3 pt-1 pb-3 @xl:grid-cols-2 @xl:px-4 @xl:pb-4">
          {suspect.evidence.map((evidence, index) => (
            <EvidenceTile key={index} evidence={evidence} report={report} />
          ))}
        </ul>
      </Disclosure>
    </li>
  )
}
