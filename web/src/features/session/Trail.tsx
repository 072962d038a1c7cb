import { Footprints } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { formatDuration } from '@/lib/format'
import { DisclosureButton } from '@/ui/Disclosure'
import { ItemCard } from './cards/ItemCard'
import { Working } from './cards/Working'
import type { Item } from './outline'

/** A trail this short takes hardly more room than its fold would. */
const UNFOLDED_STEPS = 3

interface Props {
  items: Item[]
  running: boolean
  answered: boolean
  startedAt?: number
  durationMs: number
}

/** The steps of a turn: in view while it runs, and folded once it has ended with an answer. */
export function Trail({ items, running, answered, startedAt, durationMs }: Props) {
  const { t, i18n } = useTranslation()
  const [open, setOpen] = useState(false)
  const foldable = !running && answered && items.length > UNFOLDED_STEPS
  const working = running && !answered
  if (items.length === 0 && !working) return null
  return (
    <div>
      {foldable && (
        <DisclosureButton open={open} onToggle={() => setOpen(!open)}>
          <Footprints />
          {t('session.trail', { count: items.length, duration: formatDuration(durationMs, i18n.language) })}
        </DisclosureButton>
      )}
      {(open || !foldable) && (
        // Someone who has opened a step is reading it, so the end of the turn doesn't fold it away.
        <div onClickCapture={() => setOpen(true)} className={foldable ? 'ml-2 border-l pl-4' : undefined}>
          {items.map((item, index) => (
            <ItemCard key={item.kind === 'tool' ? item.callId : index} item={item} live={running} />
          ))}
          {working && <Working since={startedAt} />}
        </div>
      )}
    </div>
  )
}
