import { useSyncExternalStore } from 'react'

/** A presented file, an attachment or a published artifact's file. */
export interface PreviewTarget {
  fileId: string
  name: string
  /** Shown in place of the name. */
  title?: string
  shareToken?: string
  readOnly?: boolean
}

const listeners = new Set<() => void>()
let target: PreviewTarget | undefined
let opener: Element | null = null

function show(next: PreviewTarget | undefined): void {
  target = next
  for (const listener of listeners) listener()
}

export function openPreview(next: PreviewTarget): void {
  opener = document.activeElement
  show(next)
}

export function closePreview(): void {
  show(undefined)
}

/** Where the keyboard goes back to when the panel closes. */
export function previewOpener(): HTMLElement | null {
  return opener instanceof HTMLElement ? opener : null
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener)
  return () => listeners.delete(listener)
}

export function usePreview(): PreviewTarget | undefined {
  return useSyncExternalStore(subscribe, () => target)
}
