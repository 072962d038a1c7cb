import { expect, test } from 'vitest'
import cases from '../../../../tests/knowledge/references.json'
import { hasMarkers, merge, unifiedDiff } from './merge'
import { referencedPaths } from './references'

test("references are read as the server's are", () => {
  for (const [text, paths] of cases as [string, string[]][]) expect(referencedPaths(text), text).toEqual(paths)
})

test('a merge keeps both edits, and marks only those that overlap', () => {
  expect(merge('a\n\nb\n\nc\n', 'A\n\nb\n\nc\n', 'a\n\nb\n\nc\nd\n')).toBe('A\n\nb\n\nc\nd\n')
  expect(merge('a\nb', 'a\nsame', 'a\nsame')).toBe('a\nsame')
  const overlap = merge('a\nb\nc', 'a\nB\nc', 'a\nc')
  expect(overlap).toBe('a\n<<<<<<< mine\nB\n=======\n>>>>>>> theirs\nc')
  expect([overlap, 'Title\n======='].map(hasMarkers)).toEqual([true, false])
  expect(merge('', 'mine', 'theirs')).toBe('<<<<<<< mine\nmine\n=======\ntheirs\n>>>>>>> theirs')
})

test('texts too different to compare are shown whole', () => {
  expect(unifiedDiff('a\n'.repeat(1001), 'b\n'.repeat(1001))).toBe('-a\n'.repeat(1001) + '+b\n'.repeat(1001))
})
