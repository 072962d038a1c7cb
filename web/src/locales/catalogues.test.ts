import { expect, test } from 'vitest'
import en from './en'
import zh from './zh'

function placeholders(entry: string | object): unknown {
  if (typeof entry === 'string') return (entry.match(/{{.*?}}/g) ?? []).toSorted()
  return Object.fromEntries(Object.entries(entry).map(([key, value]) => [key, placeholders(value)]))
}

test('each Chinese string has the placeholders of its English one', () => {
  expect(placeholders(zh)).toEqual(placeholders(en))
})
