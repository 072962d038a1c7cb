import { expect, test } from 'vitest'
import { splitAtTerms } from './terms'

test.each([
  ['Pool exhausted on db-2', '', 'Pool exhausted on db-2'],
  ['Pool exhausted on db-2', 'DB-2 pool', '«Pool» exhausted on «db-2»'],
  ['no route, no host', '"no  host"', 'no route, «no host»'],
  ['timeout time', 'time timeout', '«timeout» «time»'],
  ['a.b axb f(x) [1] c:\\d', 'a.b f( [1 \\', '«a.b» axb «f(»x) «[1»] c:«\\»d'],
  ['数据库连接池耗尽 502', '“连接池” ５０２', '数据库«连接池»耗尽 «502»'],
  ['say "hi', '" "', 'say "hi'],
])('in %j, a search for %j marks %j', (text, keyword, marked) => {
  const pieces = splitAtTerms(text, keyword)
  expect(pieces.map((piece, index) => (index % 2 ? `«${piece}»` : piece)).join('')).toBe(marked)
})
