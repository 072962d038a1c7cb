import { useCallback, useLayoutEffect, useRef, useState } from 'react'

/** How much of the view stays above the conclusion, for the last steps that led to it. */
const LEAD_IN = 0.3
const SLACK_PX = 24

/** The end, unless that would push the start of the last turn's conclusion out of view. */
function restingPoint(view: HTMLElement): number {
  const end = view.scrollHeight - view.clientHeight
  const conclusion = view.querySelector('[data-latest] [data-conclusion]')
  if (!conclusion) return end
  const top = conclusion.getBoundingClientRect().top - view.getBoundingClientRect().top + view.scrollTop
  return Math.max(0, Math.min(end, top - view.clientHeight * LEAD_IN))
}

/** Keeps a growing transcript in view, until the reader scrolls up or unfolds something. */
export function useFollowScroll() {
  const viewRef = useRef<HTMLDivElement>(null)
  const following = useRef(true)
  const [behind, setBehind] = useState(false)

  const follow = useCallback(() => {
    following.current = true
    if (viewRef.current) viewRef.current.scrollTop = restingPoint(viewRef.current)
    setBehind(false)
  }, [])

  useLayoutEffect(() => {
    const view = viewRef.current
    const content = view?.firstElementChild
    if (!view || !content) return
    let lastTop = 0
    const measure = () => setBehind(!following.current && view.scrollTop < restingPoint(view) - 4 * SLACK_PX)
    const onResize = () => {
      if (following.current) view.scrollTop = Math.max(view.scrollTop, restingPoint(view))
      measure()
    }
    const onScroll = () => {
      if (view.scrollTop >= restingPoint(view) - SLACK_PX) following.current = true
      else if (view.scrollTop < lastTop) following.current = false
      lastTop = view.scrollTop
      measure()
    }
    const onClick = ({ target }: Event) => {
      if (target instanceof Element && target.closest('[aria-expanded]')) following.current = false
    }
    const resizing = new ResizeObserver(onResize)
    resizing.observe(view)
    resizing.observe(content)
    view.addEventListener('scroll', onScroll, { passive: true })
    view.addEventListener('click', onClick)
    return () => {
      resizing.disconnect()
      view.removeEventListener('scroll', onScroll)
      view.removeEventListener('click', onClick)
    }
  }, [])

  /** Call it just before adding content at the top, and its result just after. */
  const holdPosition = useCallback(() => {
    const view = viewRef.current
    const fromEnd = view ? view.scrollHeight - view.scrollTop : 0
    return () => view?.scrollTo({ top: view.scrollHeight - fromEnd })
  }, [])

  return { viewRef, behind, follow, holdPosition }
}
