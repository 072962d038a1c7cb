import { classes } from '@/lib/classes'
import { TONES, type Tone } from './tones'

export function Dot({ label, tone = 'accent', className }: { label: string; tone?: Tone; className?: string }) {
  return (
    <span
      role="img"
      aria-label={label}
      className={classes(
        'size-2 shrink-0 rounded-full bg-current forced-color-adjust-none',
        TONES[tone].text,
        className,
      )}
    />
  )
}
