import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { classes } from '@/lib/classes'
import { formatTime } from '@/lib/format'
import { TONES, type Tone } from '@/ui/tones'

interface Props {
  dates: string[]
  /** Stacked, the first at the bottom. */
  series: { label: string; tone: Tone; values: number[] }[]
  format: (value: number) => string
}

/** A bar for each day. The legend gives the values of the day under the pointer. */
export function DayBars({ dates, series, format }: Props) {
  const { i18n } = useTranslation()
  const [pointed, setPointed] = useState<number>()
  const totals = dates.map((_, day) => series.reduce((sum, { values }) => sum + (values[day] ?? 0), 0))
  const top = Math.max(...totals)
  const dayName = (day: number) => dates[day] && formatTime(Date.parse(dates[day]), 'day', i18n.language, 'UTC')
  const valueOf = (values: number[], day: number) => (values[day] ? format(values[day]) : '–')
  return (
    <div className="px-4 py-3 text-xs text-muted tabular-nums">
      <div aria-hidden>
        <div className="flex min-h-5 flex-wrap items-center gap-x-3">
          {series.map(({ label, tone, values }) => (
            <span key={label} className="flex items-center gap-1.5">
              <span className={classes('size-2 rounded-xs bg-current', TONES[tone].text)} />
              {label}
              {pointed !== undefined && <b className="font-medium text-ink">{valueOf(values, pointed)}</b>}
            </span>
          ))}
          {pointed !== undefined && <span className="ml-auto text-ink">{dayName(pointed)}</span>}
        </div>
        <p className="mt-2 min-h-5 border-b border-dashed">{top > 0 && format(top)}</p>
        <div
          className="flex h-32 border-b border-edge"
          onPointerLeave={(event) => event.pointerType === 'mouse' && setPointed(undefined)}
        >
          {dates.map((date, day) => (
            <div
              key={date}
              className={classes('flex min-w-0 flex-1 flex-col-reverse items-center', day === pointed && 'bg-hover')}
              onPointerEnter={() => setPointed(day)}
            >
              {series.map(({ label, tone, values }) => (
                <div
                  key={label}
                  className={classes('w-3/4 max-w-10 bg-current opacity-80 forced-color-adjust-none', TONES[tone].text)}
                  style={{ height: values[day] ? `max(2px, ${(100 * values[day]) / top}%)` : 0 }}
                />
              ))}
            </div>
          ))}
        </div>
        <div className="mt-1 flex justify-between">
          <span>{dayName(0)}</span>
          <span>{dates.length > 1 && dayName(dates.length - 1)}</span>
        </div>
      </div>
      <ul className="sr-only">
        {dates.map(
          (date, day) =>
            !!totals[day] && (
              <li key={date}>
                {dayName(day)}: {series.map(({ label, values }) => `${label} ${valueOf(values, day)}`).join(', ')}
              </li>
            ),
        )}
      </ul>
    </div>
  )
}
