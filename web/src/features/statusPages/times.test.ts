import { expect, test } from 'vitest'
import { fromClock, toClock } from './times'

const seconds = (iso: string) => Date.parse(iso) / 1000

test.each([
  ['Asia/Shanghai', '2030-01-01T00:00', '2029-12-31T16:00Z'],
  ['Asia/Kathmandu', '2030-06-01T12:00', '2030-06-01T06:15Z'],
  ['Europe/Berlin', '2030-03-31T01:59', '2030-03-31T00:59Z'],
  ['Europe/Berlin', '2030-03-31T03:00', '2030-03-31T01:00Z'],
  ['Europe/Berlin', '2030-10-27T02:30', '2030-10-27T00:30Z'],
  ['America/New_York', '2030-11-03T02:00', '2030-11-03T07:00Z'],
])('in %s, %s is %s', (zone, clock, instant) => {
  expect(fromClock(clock, zone)).toBe(seconds(instant))
  expect(toClock(seconds(instant), zone)).toBe(clock)
})

test('a time that the clocks skip moves on with them', () => {
  expect(toClock(fromClock('2030-03-31T02:30', 'Europe/Berlin'), 'Europe/Berlin')).toBe('2030-03-31T03:30')
})

test('an unset time is blank', () => {
  expect([toClock(0, 'UTC'), fromClock('', 'UTC')]).toEqual(['', 0])
})
