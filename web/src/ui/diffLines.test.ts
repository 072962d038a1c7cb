import { expect, test } from 'vitest'
import { diffLines } from './diffLines'

test('only the lines before the first hunk are a header', () => {
  expect(diffLines('--- a\n+++ b\n@@ -1,2 +1,2 @@\n same\r\n--- comment\n+++ more\n')).toEqual([
    { kind: 'note', text: '@@ -1,2 +1,2 @@' },
    { kind: 'kept', text: 'same' },
    { kind: 'removed', text: '-- comment' },
    { kind: 'added', text: '++ more' },
  ])
  expect(diffLines('')).toEqual([])
})
