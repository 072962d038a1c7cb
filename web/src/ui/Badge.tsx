import type { ReactNode } from 'react'
import { classes } from '@/lib/classes'
import { TONES, type Tone } from './tones'

export function Badge({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }) {
  return (
    <span
      className={classes(
        'inline-flex shrink-0 items-center gap-1 rounded-md px-1.5 py-0.5 text-xs font-medium [&>svg]:size-3',
        TONES[tone].fill,
        TONES[tone].text,
      )}
    >
      {children}
    </span>
  )
}
