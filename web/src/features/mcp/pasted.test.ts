import fc from 'fast-check'
import { expect, test } from 'vitest'
import { linesOf, placeholdersIn, serverDraft, withPasted, wordsOf } from './draft'
import { readPasted, type PastedServer } from './pasted'

const URL = 'https://logs.example.com/mcp'
const LOGS = `"logs": {"url": "${URL}", "headers": {"X-Key": "k"}}`

test.each([
  ['a whole file', `{"theme": "dark", "mcpServers": {${LOGS}}}`],
  ['the inner object', `{${LOGS}}`],
  ['a fragment', `"mcpServers": {${LOGS}},`],
  ['one entry from the middle', `,\n  // Ours\n  ${LOGS}, // more follow`],
  ["VS Code's mcp.json", `{"inputs": [{"type": "command", "command": "x"}], "servers": {${LOGS}}}`],
  ["VS Code's settings", `{"json.schemas": [{"url": "https://x"}], "mcp": {"servers": {${LOGS}}}}`],
  ["a project's", `{"mcpServers": {}, "projects": {"/src": {"mcpServers": {${LOGS}}}}}`],
  ['a list', `{"mcpServers": [{"name": "logs", "transport": {"url": "${URL}", "headers": {"X-Key": "k"}}}]}`],
  ['comments and trailing commas', `/* a */ {"mcpServers": { // b\r\n${LOGS},},}`],
  ['a fence, a BOM and hard spaces', `\ufeff\`\`\`json\n{\u00a0${LOGS}}\n\`\`\`\n`],
  ['curly quotes', `{${LOGS}}`.replace(/"(.*?)"/g, '“$1”')],
  ['serverUrl', `{${LOGS.replace('url', 'serverUrl')}}`],
])('reads %s', (_, text) => {
  expect(readPasted(text)).toMatchObject([
    { name: 'logs', transport: 'streamable-http', url: URL, headers: { 'X-Key': 'k' } },
  ])
})

test.each([
  [{ type: 'http' }, 'streamable-http'],
  [{ type: 'streamableHttp' }, 'streamable-http'],
  [{ transport: 'streamable_http', url: 'https://x/sse' }, 'streamable-http'],
  [{ transportType: 'SSE' }, 'sse'],
  [{ type: 'remote', url: 'https://x/sse?team=1' }, 'sse'],
  [{ type: 'stdio', command: 'x' }, 'stdio'],
])('%j is %s', (fields, transport) => {
  expect(readPasted(JSON.stringify({ url: URL, ...fields }))).toMatchObject([{ name: '', transport }])
})

test.each([
  { command: 'npx', args: ['-y', 80], env: { DEBUG: true } },
  { type: 'local', command: ['npx', '-y', '80'], environment: { DEBUG: 'true' } },
  { command: { path: 'npx', args: ['-y', '80'], env: { DEBUG: 'true' } } },
])('reads the program %j', (fields) => {
  expect(readPasted(JSON.stringify({ mcp: { mcp: { ...fields, cwd: '/src' } } }))).toMatchObject([
    { name: 'mcp', transport: 'stdio', command: 'npx', args: ['-y', '80'], env: { DEBUG: 'true' }, leftOut: ['cwd'] },
  ])
})

test('a faulty server is named, and hides no other', () => {
  const faulty = `"a": {"type": "ws", "url": "ws://x"}, "b": {"type": "sse"}, "c": {"command": "x", "args": "-y"}`
  expect(readPasted(`{"mcpServers": {${faulty}, ${LOGS}}}`)).toMatchObject([
    { problem: 'transport', name: 'a', word: 'ws' },
    { problem: 'noDestination', name: 'b' },
    { problem: 'shape', name: 'c', word: 'args' },
    { name: 'logs' },
  ])
})

test.each([
  ['npx -y server', { problem: 'syntax', line: 1 }],
  ['```\n"a": {\n"url": "x"\n"type": "sse"}', { problem: 'syntax', line: 4 }],
  [`{\n${LOGS}\n\n`, { problem: 'syntax', line: 2 }],
  ['{"mcpServers": {}}', { problem: 'noServer' }],
  ['{"name": "console", "scripts": {"dev": "vite"}}', { problem: 'noServer' }],
  ['['.repeat(50_000), { problem: 'noServer' }],
])('says what is wrong with text %#', (text, problem) => {
  expect(readPasted(text)).toEqual([problem])
})

test("placeholders are pointed out, since Midwatch doesn't fill them in", () => {
  const block = { command: 'x', args: ['${workspaceFolder}'], env: { A: '<YOUR_TOKEN>', B: 'your-api-key', C: 'real' } }
  const blank = serverDraft(undefined, 0)
  const draft = { ...blank, ...withPasted(blank, readPasted(JSON.stringify(block))[0] as PastedServer) }
  expect(placeholdersIn(draft)).toEqual(['${workspaceFolder}', '<YOUR_TOKEN>', 'your-api-key'])
})

test('any arguments survive the box that holds one on each line', () => {
  const words = fc.array(fc.string({ unit: fc.constantFrom('a', ' ', '"', '\n', '\r', '\\') }))
  fc.assert(
    fc.property(words, (given) => void expect(wordsOf(linesOf(given))).toEqual(given)),
    { seed: 1, numRuns: 500 },
  )
})
