import { useSyncExternalStore } from 'react'

/** Web storage that tolerates a browser which blocks it or has filled it. */
function tolerant(area: () => Storage) {
  return {
    get(key: string): string | null {
      try {
        return area().getItem(`midwatch.${key}`)
      } catch {
        return null
      }
    },
    /** A blank value removes the key. */
    set(key: string, value: string): void {
      try {
        if (value) area().setItem(`midwatch.${key}`, value)
        else area().removeItem(`midwatch.${key}`)
      } catch {
        // Nothing kept here is needed for the console to work.
      }
    },
  }
}

export const browserStorage = tolerant(() => localStorage)
export const tabStorage = tolerant(() => sessionStorage)
export type KeyValueStore = typeof browserStorage

const listeners = new Set<() => void>()

function onStoredChange(listener: () => void): () => void {
  listeners.add(listener)
  addEventListener('storage', listener)
  return () => {
    listeners.delete(listener)
    removeEventListener('storage', listener)
  }
}

/** What the browser refused to keep. It lasts as long as the page. */
const unsaved = new Map<string, string>()

export function recall(key: string, store: KeyValueStore = browserStorage): string {
  return unsaved.get(key) ?? store.get(key) ?? ''
}

/** A stored value, the same wherever it is used. Blank until it is set. */
export function useRemembered(key: string, store: KeyValueStore = browserStorage): [string, (value: string) => void] {
  function remember(value: string) {
    store.set(key, value)
    if ((store.get(key) ?? '') === value) unsaved.delete(key)
    else unsaved.set(key, value)
    for (const listener of listeners) listener()
  }
  return [useSyncExternalStore(onStoredChange, () => recall(key, store)), remember]
}
