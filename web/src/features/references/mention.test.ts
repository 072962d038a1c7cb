import { expect, test } from 'vitest'
import { mentionAt } from './mention'

test.each([
  ['@', ''],
  ['why @check', 'check'],
  ['why\n@checkout slow', 'checkout slow'],
  ['(@db', 'db'],
  ['看一下@支付', '支付'],
  ['看一下＠支付', '支付'],
  ['好的。@', ''],
  ['サーバー@db', 'db'],
  ['a@example.com said @db', 'db'],
])('%j searches for %j', (text, query) => {
  expect(mentionAt(text, text.length)).toEqual({ start: text.length - query.length - 1, query })
})

test.each([
  ...['a', 'Z', '7', '.', '_', '%', '+', '-', 'é', 'я', '发给ops'].map((before) => `${before}@example`),
  '@db or a@example.com',
  'meet @ noon',
  '@db\nand then',
  `@${'x'.repeat(61)}`,
  'no mention',
])('%j searches for nothing', (text) => {
  expect(mentionAt(text, text.length)).toBeUndefined()
})

test('only what is before the caret counts', () => {
  expect(mentionAt('is @db related?', 6)).toEqual({ start: 3, query: 'db' })
  expect(mentionAt('is @db related?', 3)).toBeUndefined()
})
