import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { claimStreamSlot, LEASE_MS } from './streamSlots'

const values = new Map<string, string>()
const store = {
  get: (key: string) => values.get(key) ?? null,
  set: (key: string, value: string) => void values.set(key, value),
}

beforeEach(() => {
  values.clear()
  vi.useFakeTimers()
})
afterEach(() => vi.useRealTimers())

test('two of eight tabs get a lease, and a released one passes on', () => {
  const leases = Array.from({ length: 8 }, () => claimStreamSlot(store)).filter((lease) => lease !== undefined)
  expect(leases).toHaveLength(2)
  leases[0]?.release()
  expect(claimStreamSlot(store)).toBeDefined()
})

test('a frozen tab loses its lease, and learns so when it wakes', () => {
  const [awake, frozen] = [claimStreamSlot(store), claimStreamSlot(store)]
  vi.advanceTimersByTime(LEASE_MS - 1)
  expect(awake?.renew()).toBe(true)
  vi.advanceTimersByTime(1)
  const heir = claimStreamSlot(store)
  expect(claimStreamSlot(store)).toBeUndefined()
  expect(frozen?.renew()).toBe(false)
  frozen?.release()
  expect(heir?.renew()).toBe(true)
})

test('with storage blocked nobody gets a lease, since nothing would bound them', () => {
  expect(claimStreamSlot({ get: () => null, set: () => {} })).toBeUndefined()
})
