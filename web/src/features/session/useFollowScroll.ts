import { useCallback, useLayoutEffect, useRef, useState } from 'react'

/** How much of the view stays above the conclusion, for the last steps that led to it. */
const LEAD_IN = 0.3
const SLACK_PX = 24
const GESTURES = ['wheel', 'touchmove']

function endOf(view: HTMLElement): number {
  return view.scrollHeight - view.clientHeight
}

/** The end, unless that would push the start of the last turn's conclusion out of view. */
function restingPoint(view: HTMLElement): number {
  // This runs on every scroll, and the whole of a long transcript takes too long to search.
  const lastStretch = view.firstElementChild?.lastElementChild
  const conclusion = lastStretch?.querySelector(':scope > :last-child [data-conclusion]')
  return conclusion ? pointOf(view, conclusion, view.clientHeight * LEAD_IN) : endOf(view)
}

/** The position that shows the element this far below the top. */
function pointOf(view: HTMLElement, element: Element, margin: number): number {
  const top = element.getBoundingClientRect().top - view.getBoundingClientRect().top + view.scrollTop
  return Math.max(0, Math.min(endOf(view), top - margin))
}

/** Keeps a changing transcript at its resting point, until the reader scrolls away or unfolds something. */
export function useFollowScroll() {
  const viewRef = useRef<HTMLDivElement>(null)
  /** Gives the position to keep to. */
  const target = useRef<typeof restingPoint | undefined>(restingPoint)
  const last = useRef({ top: 0, end: 0 })
  const [behind, setBehind] = useState(false)

  const settle = useCallback(() => {
    const view = viewRef.current
    if (!view) return
    const rest = restingPoint(view)
    // Following the end of a long answer lasts until the next turn.
    if (target.current === endOf && rest === endOf(view)) target.current = restingPoint
    if (target.current) view.scrollTop = target.current(view)
    last.current = { top: view.scrollTop, end: endOf(view) }
    setBehind(view.scrollTop < rest - 4 * SLACK_PX)
  }, [])

  const follow = useCallback(() => {
    target.current = restingPoint
    settle()
  }, [settle])

  /** Holds the element at the top, also while what is above it is still taking shape. */
  const reveal = useCallback(
    (element: Element) => {
      target.current = (view) => (element.isConnected ? pointOf(view, element, SLACK_PX) : restingPoint(view))
      settle()
    },
    [settle],
  )

  useLayoutEffect(() => {
    const view = viewRef.current
    const content = view?.firstElementChild
    if (!view || !content) return
    const onScroll = () => {
      const moved = view.scrollTop - last.current.top
      // The browser scrolls by itself when the content shrinks.
      if (moved !== 0 && endOf(view) >= last.current.end) {
        const reached = moved > 0 && view.scrollTop >= endOf(view) - SLACK_PX
        const resting = Math.abs(view.scrollTop - restingPoint(view)) < 2
        target.current = resting ? restingPoint : reached ? endOf : undefined
      }
      settle()
    }
    const onClick = ({ target: clicked }: Event) => {
      if (clicked instanceof Element && clicked.closest('[aria-expanded]')) target.current = undefined
    }
    // While turns around a revealed one take shape, a scroll alone would pass for the browser's own.
    const onGesture = () => {
      if (target.current !== restingPoint && target.current !== endOf) target.current = undefined
    }
    const resizing = new ResizeObserver(settle)
    resizing.observe(view)
    resizing.observe(content)
    view.addEventListener('scroll', onScroll, { passive: true })
    view.addEventListener('click', onClick)
    for (const gesture of GESTURES) view.addEventListener(gesture, onGesture, { passive: true })
    return () => {
      resizing.disconnect()
      view.removeEventListener('scroll', onScroll)
      view.removeEventListener('click', onClick)
      for (const gesture of GESTURES) view.removeEventListener(gesture, onGesture)
    }
  }, [settle])

  /** Call it just before adding content at the top, and its result just after. */
  const holdPosition = useCallback(() => {
    target.current = undefined
    const view = viewRef.current
    const fromEnd = view ? view.scrollHeight - view.scrollTop : 0
    return () => {
      // Unless something among the new content has been revealed meanwhile.
      if (!target.current) view?.scrollTo({ top: view.scrollHeight - fromEnd })
    }
  }, [])

  return { viewRef, behind, follow, reveal, holdPosition }
}
