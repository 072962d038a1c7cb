import { classes } from '@/lib/classes'

/** `share` runs from 0 to 1. The text beside it must say the same. */
export function Ring({ share, className }: { share: number; className: string }) {
  const circle = { cx: 8, cy: 8, r: 6, fill: 'none', strokeWidth: 2.5 }
  return (
    <svg aria-hidden viewBox="0 0 16 16" className={classes('size-3.5 shrink-0 -rotate-90', className)}>
      <circle {...circle} className="stroke-edge" />
      <circle {...circle} stroke="currentColor" pathLength={1} strokeDasharray={`${share} 1`} />
    </svg>
  )
}
