import { useMemo, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { Schemas } from '@/api/types'
import { formatQuantity, formatTime } from '@/lib/format'
import { Canvas } from './Canvas'

const HEIGHT = 132

/** One series over time, with a moment marked on it. */
export function TimeChart({ chart, markMs, zone }: { chart: Schemas['Chart']; markMs: number; zone: string }) {
  const { t, i18n } = useTranslation()
  const [pointed, setPointed] = useState<number | null>(null)
  const { language } = i18n
  const markLabel = t('findings.onset')
  const drawn = useMemo(
    () => ({
      times: chart.times_ms,
      lines: [chart],
      unit: chart.unit,
      height: HEIGHT,
      markMs,
      markLabel,
      zone,
      language,
    }),
    [chart, markMs, markLabel, zone, language],
  )
  const time = pointed === null ? undefined : chart.times_ms[pointed]
  const value = pointed === null ? undefined : chart.values[pointed]
  return (
    <div>
      <div className="flex justify-between gap-3 text-xs text-muted">
        <span className="truncate" title={chart.label}>
          {chart.label}
          {chart.unit && ` (${chart.unit})`}
        </span>
        {time !== undefined && value != null && (
          <span className="shrink-0 text-ink tabular-nums">
            {formatTime(time, 'second', language, zone)} · {formatQuantity(value, chart.unit)}
          </span>
        )}
      </div>
      <Canvas name={chart.label} drawn={drawn} onPoint={setPointed} />
    </div>
  )
}
