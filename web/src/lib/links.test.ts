import { expect, test } from 'vitest'
import { splitAtLinks } from './links'

test.each([
  ['Open https://example.com/device?code=A-1.', ['https://example.com/device?code=A-1']],
  ['请打开https://example.com/a，然后继续', ['https://example.com/a']],
  ['[Sign in](http://example.com/a)', ['http://example.com/a']],
  ['https://ex\u0430mple.com/\u202eb', ['https://xn--exmple-4nf.com/%E2%80%AEb']],
  ['https://example.com@example.net/ javascript:alert(1) https://[x', []],
])('the links of %s', (text, links) => {
  expect(splitAtLinks(text).flatMap((piece) => (typeof piece === 'string' ? [] : piece.href))).toEqual(links)
})
