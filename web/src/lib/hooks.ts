import { useCallback, useEffect, useState } from 'react'

export function useNow(intervalMs: number): number {
  const [now, setNow] = useState(Date.now)
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), intervalMs)
    return () => clearInterval(timer)
  }, [intervalMs])
  return now
}

/** The value, once it has stayed the same for a moment. */
export function useDebounced<Value>(value: Value, delayMs = 250): Value {
  const [settled, setSettled] = useState(value)
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), delayMs)
    return () => clearTimeout(timer)
  }, [value, delayMs])
  return settled
}

/** A ref for a list that scrolls under its search box, so that each search shows its first results. */
export function useBackToTop(search: string) {
  // oxlint-disable-next-line react-hooks/exhaustive-deps -- React calls a ref again when it changes
  return useCallback((list: HTMLElement | null) => void list?.scrollTo({ top: 0 }), [search])
}

const titleParts = { alert: '', page: '' }

function setTitlePart(part: keyof typeof titleParts, text: string): void {
  titleParts[part] = text
  document.title = [titleParts.alert, titleParts.page, 'Midwatch'].filter(Boolean).join(' · ')
}

export function usePageTitle(title: string): void {
  useEffect(() => setTitlePart('page', title), [title])
}

/** Goes before the title of whatever page is open. */
export function useTitleAlert(alert: string): void {
  useEffect(() => {
    setTitlePart('alert', alert)
    return () => setTitlePart('alert', '')
  }, [alert])
}
