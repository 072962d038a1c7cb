import uPlot from 'uplot'
import 'uplot/dist/uPlot.min.css'
import { DAY, formatBytes, formatNumber, formatTime, isByteUnit, knownZone } from '@/lib/format'

export interface Plot {
  times: number[]
  /** Each has one of the colours `series-1` and on, by its place. */
  lines: { values: (number | null)[]; hidden?: boolean }[]
  unit: string
  height: number
  markMs?: number
  markLabel?: string
  zone: string
  language: string
}

/** A canvas can't read CSS variables, so the browser resolves each one first. */
function colour(host: HTMLElement, token: string): string {
  host.style.color = `var(--color-${token})`
  const resolved = getComputedStyle(host).color
  host.style.color = ''
  return resolved
}

/** A value between two gaps makes no line, so it needs a dot. */
function lonePoints(values: (number | null)[]): number[] {
  return values.flatMap((value, at) => (value !== null && values[at - 1] == null && values[at + 1] == null ? at : []))
}

/** Draws into the host and keeps to its width. Returns what erases it. */
export function plot(host: HTMLElement, drawn: Plot, onPoint: (index: number | null) => void) {
  const { times, lines, unit, height, markMs = 0, markLabel = '', zone, language } = drawn
  const tokens = ['accent-soft', 'line', 'muted', 'danger', 'danger-soft']
  const [fill, grid, text, mark, markFill] = tokens.map((token) => colour(host, token))
  const family = getComputedStyle(host).fontFamily
  const axis: uPlot.Axis = { stroke: text, font: `11px ${family}`, ticks: { show: false }, gap: 4 }
  const formatValue = isByteUnit(unit) ? formatBytes : formatNumber

  function drawMark(self: uPlot) {
    const { ctx, bbox } = self
    const x = Math.round(self.valToPos(markMs, 'x', true))
    const right = bbox.left + bbox.width
    if (!markMs || x < bbox.left - 1 || x > right + 1) return
    const scale = uPlot.pxRatio
    ctx.save()
    ctx.fillStyle = markFill ?? ''
    ctx.fillRect(x, bbox.top, right - x, bbox.height)
    ctx.strokeStyle = ctx.fillStyle = mark ?? ''
    ctx.lineWidth = scale
    ctx.setLineDash([3 * scale, 3 * scale])
    ctx.beginPath()
    ctx.moveTo(x, bbox.top)
    ctx.lineTo(x, bbox.top + bbox.height)
    ctx.stroke()
    ctx.font = `500 ${10 * scale}px ${family}`
    ctx.textAlign = 'center'
    ctx.textBaseline = 'bottom'
    ctx.fillText(markLabel, x, bbox.top - 2 * scale)
    ctx.restore()
  }

  const timeZone = knownZone(zone)
  const instance = new uPlot(
    {
      width: host.clientWidth,
      height,
      ms: 1,
      padding: [18, 18, 0, 0],
      legend: { show: false },
      cursor: { y: false, drag: { x: false, y: false } },
      tzDate: (ms) => uPlot.tzDate(new Date(ms), timeZone),
      scales: {
        // From zero, so that a small change looks small.
        y: { range: (_, low, high) => uPlot.rangeNum(Math.min(0, low), Math.max(0, high) || 1, 0.1, true) },
      },
      axes: [
        {
          ...axis,
          size: 22,
          space: 70,
          grid: { show: false },
          values: (_self, ticks, _axis, _space, step) =>
            ticks.map((ms) =>
              formatTime(ms, step >= DAY ? 'day' : step < 60_000 ? 'second' : 'minute', language, zone),
            ),
        },
        {
          ...axis,
          size: (_, labels) => 12 + 6.5 * Math.max(3, ...(labels ?? []).map((label) => label.length)),
          space: 24,
          grid: { stroke: grid, width: 1 },
          values: (_, ticks) => ticks.map(formatValue),
        },
      ],
      series: [
        {},
        ...lines.map(({ values, hidden }, at) => {
          const stroke = colour(host, `series-${at + 1}`)
          const points = { show: false, filter: lonePoints(values), fill: stroke, size: 4 }
          return { show: !hidden, stroke, fill: lines.length === 1 ? fill : undefined, width: 1.5, points }
        }),
      ],
      hooks: { draw: [drawMark], setCursor: [(self) => onPoint(self.cursor.idx ?? null)] },
    },
    [times, ...lines.map(({ values }) => values)],
    host,
  )
  const resizing = new ResizeObserver(() => instance.setSize({ width: host.clientWidth, height }))
  resizing.observe(host)
  return () => {
    resizing.disconnect()
    instance.destroy()
  }
}
