import { memo, startTransition, useEffect, useRef, useState, type RefObject } from 'react'
import { classes } from '@/lib/classes'
import { splitAtCitations } from './citations/pieces'
import { outline } from './outline'
import type { Draft, Turn } from './state'
import { TurnView } from './TurnView'

const TURNS_IN_A_STRETCH = 8

/** Counted from the turn `originId`, so that older pages move no turn to another stretch. */
export function inStretches(turns: Turn[], originId: string | undefined): [number, Turn[]][] {
  const origin = turns.findIndex((turn) => turn.invocationId === originId)
  const stretches = new Map<number, Turn[]>()
  turns.forEach((turn, index) => {
    const number = Math.floor((index - Math.max(0, origin)) / TURNS_IN_A_STRETCH)
    stretches.set(number, [...(stretches.get(number) ?? []), turn])
  })
  return [...stretches]
}

interface Props {
  turns: Turn[]
  viewRef: RefObject<HTMLElement | null>
  /** Whether it is only being passed on the way to a linked turn. */
  passing: boolean
  marked: string
  /** Given for the stretch that ends the transcript. */
  end?: { latest: boolean; running: boolean; draft: Draft | null }
}

/**
 * A few turns, which the browser neither lays out nor paints while they are far from view. Those that a link leads
 * past stay bare words until they come near. Either way, the browser's own search finds them.
 */
export const Stretch = memo(function Stretch({ turns, viewRef, passing, marked, end }: Props) {
  const element = useRef<HTMLDivElement>(null)
  // Near at first, so that it is laid out once, and keeps its true height when it is skipped.
  const [far, setFar] = useState(false)
  const [bare, setBare] = useState(passing && !end)
  if (bare && turns.some((turn) => turn.invocationId === marked)) setBare(false)

  useEffect(() => {
    const watcher = new IntersectionObserver(
      (changes) => {
        const near = changes.at(-1)?.isIntersecting
        setFar(!near)
        if (near) startTransition(() => setBare(false))
      },
      { root: viewRef.current, rootMargin: '200% 0px' },
    )
    if (element.current) watcher.observe(element.current)
    return () => watcher.disconnect()
  }, [viewRef])

  return (
    <div
      ref={element}
      className={classes(
        'space-y-6 [contain-intrinsic-height:auto_150rem]',
        far && !end && '[content-visibility:auto]',
      )}
    >
      {turns.map((turn) => {
        const { invocationId } = turn
        if (bare) return <BareTurn key={invocationId} turn={turn} />
        const ending = turn === turns.at(-1) ? end : undefined
        return (
          <TurnView
            key={invocationId}
            turn={turn}
            latest={ending?.latest ?? false}
            running={ending?.running ?? false}
            draft={ending?.draft ?? null}
            marked={invocationId === marked}
          />
        )
      })}
    </div>
  )
})

const BareTurn = memo(function BareTurn({ turn }: { turn: Turn }) {
  const { prompt, answer } = outline(turn.events, false)
  const words = answer && splitAtCitations(answer.text, answer.citations).filter((piece) => typeof piece === 'string')
  return (
    <article
      data-turn={turn.invocationId}
      className="min-h-80 leading-relaxed whitespace-pre-wrap text-muted wrap-anywhere"
    >
      {[prompt?.text, words?.join('')].join('\n\n')}
    </article>
  )
})
