import { Footprints } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { formatDuration } from '@/lib/format'
import { DisclosureButton } from '@/ui/Disclosure'
import { ItemCard } from './cards/ItemCard'
import type { Item } from './outline'

/** A trail this short takes hardly more room than its fold would. */
const UNFOLDED_STEPS = 3

/** What a person said, and where the agent's memory was cut, stay in view. */
function isStep(item: Item): boolean {
  return item.kind !== 'question' && item.kind !== 'compacted'
}

interface Props {
  items: Item[]
  running: boolean
  answered: boolean
  durationMs: number
  /** Lines that follow the steps, and never fold. */
  children: ReactNode
}

/** The steps of a turn: in view while it runs, and folded once it has ended with an answer. */
export function Trail({ items, running, answered, durationMs, children }: Props) {
  const { t, i18n } = useTranslation()
  const [open, setOpen] = useState(false)
  const count = items.filter(isStep).length
  const foldable = !running && answered && count > UNFOLDED_STEPS
  const folded = foldable && !open
  return (
    <div className="empty:hidden">
      {foldable && (
        <DisclosureButton open={open} onToggle={() => setOpen(!open)}>
          <Footprints />
          {t('session.trail', { count, duration: formatDuration(durationMs, i18n.language) })}
        </DisclosureButton>
      )}
      {items.length > 0 && (
        <div className={foldable && open ? 'ml-2 border-l pl-4' : undefined}>
          {items.map((item, index) => {
            const key = 'callId' in item ? `${item.kind} ${item.callId}` : index
            if (!isStep(item)) return <ItemCard key={key} item={item} live={running} />
            if (folded) return null
            return (
              // Someone who has opened a step is reading it, so the end of the turn doesn't fold it away.
              <div key={key} onClickCapture={() => setOpen(true)}>
                <ItemCard item={item} live={running} />
              </div>
            )
          })}
        </div>
      )}
      {children}
    </div>
  )
}
