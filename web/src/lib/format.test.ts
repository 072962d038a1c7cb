import { expect, test } from 'vitest'
import { formatAge, formatBytes, formatDuration, formatQuantity, formatTime } from './format'

test.each([
  [0.012345, 's', '0.0123 s'],
  [97.26, '%', '97.3%'],
  [12_345, '/min', '12.3K/min'],
  [0.00000123, '', '1.2e-6'],
  [0, '', '0'],
  [-1536, 'bytes', '-1.5 KB'],
])('%d %s reads as %s', (value, unit, text) => {
  expect(formatQuantity(value, unit)).toBe(text)
})

test('sizes, durations and ages take the unit that fits', () => {
  expect([999, 20 * 1024 ** 2].map(formatBytes)).toEqual(['999 B', '20 MB'])
  expect([40, 59_999, 61_000].map((ms) => formatDuration(ms, 'en'))).toEqual(['40ms', '59s', '1m 1s'])
  expect([3_660_000, 180_000_000].map((ms) => formatDuration(ms, 'en'))).toEqual(['1h 1m', '2d 2h'])
  expect([-5, 300_000, 3 * 3_600_000, 72 * 3_600_000].map((ms) => formatAge(ms, 'en'))).toEqual([
    null,
    '5m',
    '3h',
    '3d',
  ])
})

test('times are in the zone asked for, or in UTC if it is unknown', () => {
  const moment = Date.UTC(2026, 0, 1, 16, 5)
  expect(formatTime(moment, 'minute', 'en', 'Asia/Shanghai')).toBe('00:05')
  expect(formatTime(moment, 'minute', 'en', 'Nowhere/Land')).toBe('16:05')
})
