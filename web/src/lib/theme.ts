import { useSyncExternalStore } from 'react'
import { browserStorage } from './storage'

export const THEMES = ['system', 'light', 'dark'] as const
export type Theme = (typeof THEMES)[number]

const listeners = new Set<() => void>()
const systemIsDark = matchMedia('(prefers-color-scheme: dark)')
let theme: Theme = THEMES.find((name) => name === browserStorage.get('theme')) ?? 'system'

export function applyTheme(): void {
  document.documentElement.dataset.theme = theme
}

export function setTheme(next: Theme): void {
  theme = next
  browserStorage.set('theme', next)
  applyTheme()
  for (const listener of listeners) listener()
}

/** Calls back whenever the colours on screen may have changed. */
export function onThemeChange(listener: () => void): () => void {
  listeners.add(listener)
  systemIsDark.addEventListener('change', listener)
  return () => {
    listeners.delete(listener)
    systemIsDark.removeEventListener('change', listener)
  }
}

export function useTheme(): Theme {
  return useSyncExternalStore(onThemeChange, () => theme)
}
