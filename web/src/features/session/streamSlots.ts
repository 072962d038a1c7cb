/**
 * Over HTTP/1.1 a browser's tabs share six connections to a host, and a seventh request waits for ever if streams
 * hold them all. So only the holders of a few leases keep a stream open. The leases are in local storage, since
 * plain HTTP has no `navigator.locks`.
 */
import { randomId } from '@/lib/randomId'
import { browserStorage, type KeyValueStore } from '@/lib/storage'

const SLOTS = ['stream.0', 'stream.1']
export const LEASE_MS = 6000

export interface Lease {
  /** False if another tab has taken the slot: two can claim it at once, and the later write wins. */
  renew(): boolean
  release(): void
}

export function claimStreamSlot(store: KeyValueStore = browserStorage): Lease | undefined {
  const holder = randomId()
  const read = (slot: string) => {
    const [owner, renewedAt] = (store.get(slot) ?? '').split(' ')
    // The distance, so that a clock set back doesn't hold the slot.
    return { owner, live: Math.abs(Date.now() - Number(renewedAt)) < LEASE_MS }
  }
  const slot = SLOTS.find((name) => !read(name).live)
  if (!slot) return undefined
  const write = () => store.set(slot, `${holder} ${Date.now()}`)
  const held = () => read(slot).owner === holder

  write()
  if (!held()) return undefined
  return {
    renew() {
      if (held()) write()
      return held()
    },
    release() {
      if (held()) store.set(slot, '')
    },
  }
}
