import { useEffect, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { Schemas } from '@/api/types'
import { formatQuantity, formatTime } from '@/lib/format'
import { onThemeChange } from '@/lib/theme'

const HEIGHT = 132

/** One series over time, with a moment marked on it. */
export function TimeChart({ chart, markMs, zone }: { chart: Schemas['Chart']; markMs: number; zone: string }) {
  const { t, i18n } = useTranslation()
  const host = useRef<HTMLDivElement>(null)
  const [pointed, setPointed] = useState<number | null>(null)
  const [failed, setFailed] = useState(false)
  const { language } = i18n
  const markLabel = t('findings.onset')

  useEffect(() => {
    const element = host.current
    if (!element) return
    let dispose: (() => void) | undefined
    let current = true
    import('./plot')
      .then(({ plot }) => {
        if (!current) return
        const draw = () =>
          plot(element, { chart, height: HEIGHT, markMs, markLabel, zone, language, onPoint: setPointed })
        let erase = draw()
        const stopListening = onThemeChange(() => {
          erase()
          erase = draw()
        })
        dispose = () => {
          stopListening()
          erase()
        }
      })
      .catch(() => setFailed(true))
    return () => {
      current = false
      dispose?.()
    }
  }, [chart, markMs, markLabel, zone, language])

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
      {failed ? (
        <p className="py-2 text-sm text-muted">{t('findings.chartFailed')}</p>
      ) : (
        <div
          ref={host}
          role="img"
          aria-label={t('findings.chartOf', { name: chart.label })}
          className="overflow-hidden"
          style={{ height: HEIGHT }}
        />
      )}
    </div>
  )
}
