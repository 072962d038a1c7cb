import { useMemo, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useMe } from '@/api/queries'
import type { Schemas } from '@/api/types'
import { classes } from '@/lib/classes'
import { formatNumber, formatTime } from '@/lib/format'
import { Canvas } from '@/ui/chart/Canvas'

const HEIGHT = 168

/** What a query gave. Its legend has each line's last value, or the one pointed at, and singles a line out. */
export default function ResultChart({ chart }: { chart: Schemas['SeriesChart'] }) {
  const { t, i18n } = useTranslation()
  const { timezone: zone } = useMe()
  const [pointed, setPointed] = useState<number | null>(null)
  const [only, setOnly] = useState<number>()
  const { language } = i18n
  const drawn = useMemo(() => {
    const lines = chart.lines.map(({ values }, at) => ({ values, hidden: only !== undefined && only !== at }))
    return { times: chart.times_ms, lines, unit: '', height: HEIGHT, zone, language }
  }, [chart, only, zone, language])
  const time = chart.times_ms.at(pointed ?? -1)
  return (
    <figure className="card mt-1 mb-3 min-w-0 p-3 sm:ml-6">
      <figcaption className="flex justify-between gap-3 text-xs text-muted">
        <code className="truncate" title={chart.title}>
          {chart.title}
        </code>
        {time !== undefined && (
          <span className="shrink-0 tabular-nums">{formatTime(time, 'full', language, zone)}</span>
        )}
      </figcaption>
      <Canvas name={chart.title} drawn={drawn} onPoint={setPointed} />
      <ul className="mt-1 grid gap-x-4 text-xs sm:grid-cols-2">
        {chart.lines.map(({ label, values }, at) => {
          const value = values.at(pointed ?? -1)
          return (
            <li key={at} className="min-w-0">
              <button
                type="button"
                title={label}
                aria-pressed={only === at}
                className={classes(
                  'flex min-h-6 w-full items-center gap-2 rounded-sm px-1 text-left hover:bg-hover',
                  drawn.lines[at]?.hidden && 'text-muted line-through',
                )}
                onClick={() => setOnly(only === at ? undefined : at)}
              >
                <span
                  className="h-0.75 w-3 shrink-0 rounded-full"
                  style={{ background: `var(--color-series-${at + 1})` }}
                />
                <span className="flex-1 truncate">{label || t('dataSources.chart.result')}</span>
                <span className="shrink-0 text-muted tabular-nums">{value == null ? '–' : formatNumber(value)}</span>
              </button>
            </li>
          )
        })}
      </ul>
      {chart.total_series > chart.lines.length && (
        <p className="mt-1 px-1 text-xs text-muted">
          {t('dataSources.chart.some', {
            shown: chart.lines.length,
            total: chart.total_series.toLocaleString(language),
          })}
        </p>
      )}
    </figure>
  )
}
