import { classes } from '@/lib/classes'

/** How much of a limit is used. */
export function Meter(props: { label: string; value: number; max: number; format?: (value: number) => string }) {
  const { label, value, max, format = String } = props
  const text = `${format(value)} / ${format(max)}`
  const fill = value > max ? 'bg-danger' : value >= max * 0.9 ? 'bg-warning' : 'bg-accent'
  return (
    <div
      role="meter"
      aria-label={label}
      aria-valuenow={Math.min(value, max)}
      aria-valuemax={max}
      aria-valuetext={text}
      className="flex items-center gap-2 text-xs whitespace-nowrap text-muted tabular-nums"
    >
      <span className="flex-1">{label}</span>
      <span className={classes(value > max && 'font-medium text-danger')}>{text}</span>
      <span className="h-1 w-12 shrink-0 overflow-hidden rounded-full bg-line">
        <span className={classes('block h-full', fill)} style={{ width: `${Math.min(100, (value / max) * 100)}%` }} />
      </span>
    </div>
  )
}
