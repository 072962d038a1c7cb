import { DAY, knownZone } from '@/lib/format'

/** What a clock in the zone shows, as a `datetime-local` input has it. Blank for 0. */
export function toClock(seconds: number, zone: string): string {
  if (!seconds) return ''
  // Swedish writes dates as ISO does.
  const options = { dateStyle: 'short', timeStyle: 'short', timeZone: knownZone(zone) } as const
  return new Date(seconds * 1000).toLocaleString('sv-SE', options).replace(' ', 'T')
}

/** Of a time that the clocks repeat, the first. One that they skip moves on by as much as they did. */
export function fromClock(clock: string, zone: string): number {
  const asUtc = Date.parse(`${clock}Z`)
  if (Number.isNaN(asUtc)) return 0
  const byOffsetAt = (ms: number) => (asUtc - (Date.parse(`${toClock(ms / 1000, zone)}Z`) - ms)) / 1000
  const [before, after] = [byOffsetAt(asUtc - DAY), byOffsetAt(asUtc + DAY)]
  return [before, after].find((seconds) => toClock(seconds, zone) === clock) ?? (before || 0)
}
