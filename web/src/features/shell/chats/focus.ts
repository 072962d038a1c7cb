import type { KeyboardEvent } from 'react'
import { isComposing } from '@/lib/keys'

const STEPS: Partial<Record<string, number>> = { ArrowDown: 1, ArrowUp: -1 }

/** The search box, then each session's link. */
function stopsAround(element: Element): HTMLElement[] {
  return [...(element.closest('nav')?.querySelectorAll<HTMLElement>('input, li > a') ?? [])]
}

export function moveWithArrows(event: KeyboardEvent<HTMLElement>): void {
  const stops = stopsAround(event.currentTarget)
  const at = stops.findIndex((stop) => stop === event.target)
  const step = STEPS[event.key]
  if (!step || at < 0 || isComposing(event.nativeEvent)) return
  event.preventDefault()
  stops[at + step]?.focus()
}

/** For a row that is about to leave the list, which would send the keyboard back to the top of the page. */
export function passFocusOn(row: HTMLElement): void {
  if (!row.querySelector(':focus-visible')) return
  const stops = stopsAround(row)
  const at = stops.findIndex((stop) => row.contains(stop))
  const neighbour = stops[at + 1] ?? stops[at - 1]
  neighbour?.focus()
}
