import { Tooltip } from '@base-ui/react/tooltip'
import { Check, Ellipsis, TriangleAlert } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { Citation } from '@/api/types'
import { classes } from '@/lib/classes'
import { useSessionTools } from '../context'
import { Quote, Verdict } from './Verdict'

const CHIP =
  'relative mt-0! inline-flex h-[1.125rem] items-center gap-0.5 rounded-full px-1.5 align-[1px] font-sans text-[11px] ' +
  'leading-none font-medium whitespace-nowrap not-italic tabular-nums select-none'

export function CitationChip({ evidence, place }: { evidence: Citation[]; place: number }) {
  const { t } = useTranslation()
  const { showEvidence } = useSessionTools()
  // A long session has thousands of chips, so only the one that is pointed at has a tooltip.
  const [anchor, setAnchor] = useState<Element>()
  const hide = () => setAnchor(undefined)
  const citation = evidence[place]
  if (!citation) return null
  const { verified, quote } = citation
  return (
    <>
      <button
        type="button"
        aria-haspopup="dialog"
        aria-label={t(verified ? 'citations.chip' : 'citations.unverifiedChip', { number: place + 1, quote })}
        className={classes(
          CHIP,
          'border pointer-coarse:after:absolute pointer-coarse:after:-inset-x-1 pointer-coarse:after:-inset-y-2.5',
          verified
            ? 'border-success/25 bg-success-soft text-success hover:border-success'
            : 'border-dashed border-warning bg-warning-soft text-warning hover:border-solid',
        )}
        onPointerEnter={(event) => event.pointerType === 'mouse' && setAnchor(event.currentTarget)}
        onFocus={({ currentTarget }) => currentTarget.matches(':focus-visible') && setAnchor(currentTarget)}
        onPointerLeave={hide}
        onBlur={hide}
        onClick={() => {
          hide()
          showEvidence({ evidence, place })
        }}
      >
        {verified ? <Check className="size-2.5 stroke-3" /> : <TriangleAlert className="size-2.5 stroke-[2.5]" />}
        {place + 1}
        {!verified && ` ${t('citations.unverified')}`}
      </button>
      {anchor && (
        <Tooltip.Root open onOpenChange={hide}>
          <Tooltip.Portal>
            <Tooltip.Positioner anchor={anchor} sideOffset={6} className="pointer-events-none">
              <Tooltip.Popup role="tooltip" className="max-w-sm space-y-2 rounded-xl border bg-raised p-3 shadow-popup">
                <Quote citation={citation} />
                <Verdict citation={citation} />
              </Tooltip.Popup>
            </Tooltip.Positioner>
          </Tooltip.Portal>
        </Tooltip.Root>
      )}
    </>
  )
}

/** Quotes are checked once the reply is whole. */
export function UncheckedChip() {
  const { t } = useTranslation()
  const label = t('citations.unchecked')
  return (
    <span role="img" aria-label={label} title={label} className={classes(CHIP, 'bg-hover text-muted')}>
      <Ellipsis className="size-4.5 animate-pulse" />
    </span>
  )
}
