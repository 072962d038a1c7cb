import fc from 'fast-check'
import { expect, test } from 'vitest'
import { splitAtCitations, withFootnotes, withoutBegunCitation } from './pieces'

const copied = (text: string) => withFootnotes(splitAtCitations(text, undefined), [], '')

test('wherever a reply has streamed to, nothing of a citation shows', () => {
  const word = fc.constantFrom('pool', '连接池', '🔥', '(50/50)', 'a|b')
  const citation = fc.tuple(
    fc.nat(999),
    fc.constantFrom(':', ': ', '：'),
    fc.constantFrom('QUOTE', 'QUOTE[0]', '"QUOTE"'),
  )
  const reply = fc.array(
    fc.oneof(
      word,
      citation.map((parts) => `[[${parts.join('')}]]`),
    ),
  )
  fc.assert(
    fc.property(reply, (pieces) => {
      const text = pieces.join(' ')
      for (let end = 0; end <= text.length; end++) expect(copied(text.slice(0, end))).not.toMatch(/[[\]Q]/)
    }),
    { seed: 1 },
  )
})

test('a reply that is cut off loses only the citation that it had begun', () => {
  expect(withoutBegunCitation('A [[1: whole]] and [[2: be')).toBe('A [[1: whole]] and ')
  expect(withoutBegunCitation('A [[1: whole]] and')).toBe('A [[1: whole]] and')
})

test.each([
  'if [[ 3 -gt 2 ]]; then',
  'a[[0]] and [a link](https://example.com)',
  '`x[[1:2]]` stays',
  '```python\nx[[1:2]]\n```\nstays',
  '```\nan open fence [[1: too',
])('brackets that are no citation stay: %s', (text) => {
  expect(splitAtCitations(text, undefined)).toEqual([text])
})
