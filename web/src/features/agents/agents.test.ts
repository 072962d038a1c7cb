import { expect, test } from 'vitest'
import { flashaiOrigin, flashaiTemplate } from './flashai'
import { measure } from './instructions'

test.each([
  ['Plain <text>', 0, undefined],
  ['---\nsummary: "指标 🙂"\n---\nBody', 4, undefined],
  ['---\nsummary: >-\n  one\n  two\nother: <x>\n---\n<Body>', 7, undefined],
  ['---\nsummary: p99 > 1s\n---\nBody', 8, 'brackets'],
  [`---\nsummary: ${'x'.repeat(1025)}\n---\nBody`, 1025, 'longSummary'],
  ['---\nsummary: one\nBody', 3, 'unclosed'],
  ['---\nsummary: one\n---\n ', 3, 'noBody'],
  ['summary: one\nBody', 0, 'unopened'],
  ['字'.repeat(17_067), 0, 'tooLarge'],
])('instructions %#', (document, characters, problem) => {
  expect(measure(document)).toMatchObject({ characters, problem })
})

test.each([
  ['demo.example.com', 'flashai-demo', 'https://demo.example.com'],
  [' HTTPS://me:pw@www.Example.com/config?a=1 ', 'flashai-example', 'https://www.example.com'],
  ['http://192.0.2.7:9000/', 'flashai-192-0-2-7', 'http://192.0.2.7:9000'],
  ['ops:8443', 'flashai-ops', 'https://ops:8443'],
])('the template for %s', (typed, name, origin) => {
  const url = flashaiOrigin(typed)
  const template = url && flashaiTemplate(url)
  expect(template).toMatchObject({ name, card_url: `${origin}/api/fc-model/a2a/.well-known/agent-card.json` })
  expect(measure(template?.instructions ?? '').problem).toBeUndefined()
})

test.each(['', 'two words', 'ftp://example.com', 'https://', 'a..b'])('"%s" is no domain', (typed) => {
  expect(flashaiOrigin(typed)).toBeUndefined()
})
