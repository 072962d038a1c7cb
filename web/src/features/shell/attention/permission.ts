import { useSyncExternalStore } from 'react'
import { useMe } from '@/api/queries'
import { useRemembered } from '@/lib/storage'

const STATES = { granted: 'on', denied: 'blocked', default: 'unasked' } as const
const listeners = new Set<() => void>()

function onPermissionChange(listener: () => void): () => void {
  listeners.add(listener)
  // It may have been changed in another tab, or in the browser's settings.
  addEventListener('focus', listener)
  return () => {
    listeners.delete(listener)
    removeEventListener('focus', listener)
  }
}

function permission() {
  // Android has the class, but shows only a service worker's notifications.
  const usable = isSecureContext && typeof Notification !== 'undefined' && !navigator.userAgent.includes('Android')
  return usable ? STATES[Notification.permission] : ('unavailable' as const)
}

export function useNotifications() {
  const permitted = useSyncExternalStore(onPermissionChange, permission)
  const [muted, setMuted] = useRemembered(`muted.${useMe().person_id}`)
  return {
    state: permitted === 'on' && muted ? ('off' as const) : permitted,
    /** Call it from a click: browsers ignore or punish a request that comes unasked. */
    async turn(on: boolean) {
      setMuted(on ? '' : 'yes')
      if (on && permitted === 'unasked') await Notification.requestPermission()
      for (const listener of listeners) listener()
    },
  }
}
