/** Reads the JSON that other MCP clients are configured with, as it is copied from their files and from READMEs. */
import { parse, stripComments, type ParseError } from 'jsonc-parser'
import type { Transport } from './servers'

export interface PastedServer {
  name: string
  description: string
  transport: Transport
  url: string
  headers: Record<string, string>
  command: string
  args: string[]
  env: Record<string, string>
  /** Its settings that matter to it, and that Midwatch has no place for. */
  leftOut: string[]
}

export type Problem =
  | { problem: 'syntax'; line: number }
  | { problem: 'noServer' }
  | { problem: 'noDestination'; name: string }
  | { problem: 'transport' | 'shape'; name: string; word: string }

type Fields = Record<string, unknown>

const LISTS = ['mcpServers', 'mcp_servers', 'servers', 'mcp.servers', 'context_servers', 'mcp']
const URLS = ['url', 'serverUrl', 'httpUrl', 'baseUrl', 'uri']
const LEFT_OUT = ['cwd', 'envFile', 'headersHelper', 'oauth', 'auth']
const TRANSPORTS = new Map<string, Transport>([
  ['http', 'streamable-http'],
  ['streamablehttp', 'streamable-http'],
  ['sse', 'sse'],
  ['stdio', 'stdio'],
])
/** These say no more than a URL or a command does. */
const VAGUE = ['', 'local', 'remote']
/** The parser calls itself for each level. */
const TOO_DEEP = /(?:[[{]\s*(?:"[^"]*"\s*:\s*)?){100}/

const isFields = (value: unknown): value is Fields => typeof value === 'object' && value !== null
const isPlain = (value: unknown) => ['string', 'number', 'boolean'].includes(typeof value)
const textOf = (value: unknown) => (typeof value === 'string' ? value.trim() : '')

/** One result for each server, so that a faulty one doesn't hide the others. */
export function readPasted(text: string): (PastedServer | Problem)[] {
  if (TOO_DEEP.test(text)) return [{ problem: 'noServer' }]
  const parsed = parseLoosely(text)
  if ('line' in parsed) return [{ problem: 'syntax', line: parsed.line }]
  const { value } = parsed
  const listed = listsIn(value).flatMap(entriesOf)
  const found = isServer(value) ? [['', value] as const] : listed.length > 0 ? listed : entriesOf(value)
  if (!found.some(([, each]) => isServer(each)) && listed.length === 0) return [{ problem: 'noServer' }]
  return found.map(([name, fields]) => serverOf(name, fields))
}

function parseLoosely(pasted: string): { value: unknown } | { line: number } {
  // Lines are emptied and not removed, so that an error's line is the one that the member sees.
  const text = pasted.replace(/[\u00a0\ufeff\u200b]/g, ' ').replace(/^[ \t]*```.*$/gm, '')
  const first = attempt(text)
  if ('value' in first) return first
  // A chat or a word processor curls the quotes.
  const second = attempt(text.replace(/[“”]/g, '"'))
  return 'value' in second ? second : first
}

function attempt(text: string): { value: unknown } | { line: number } {
  const bare = text.replace(/^(\s*),/, '$1').replace(/,\s*$/, '')
  // A fragment begins with a key.
  const source = /^[\s,]*"/.test(stripComments(text)) ? `{${bare}\n}` : bare
  const errors: ParseError[] = []
  const value: unknown = parse(source, errors, { allowTrailingComma: true })
  if (!errors[0]) return { value }
  return { line: source.slice(0, Math.min(errors[0].offset, bare.trimEnd().length)).split('\n').length }
}

/** At any depth, since a whole settings file holds much else. */
function listsIn(value: unknown): Fields[] {
  if (!isFields(value)) return []
  return Object.entries(value).flatMap(([key, inner]) => {
    if (!isFields(inner) || isServer(inner)) return []
    const below = listsIn(inner)
    return below.length === 0 && LISTS.includes(key) ? [inner] : below
  })
}

function entriesOf(list: unknown): (readonly [string, Fields])[] {
  if (!isFields(list)) return []
  return Object.entries(list).flatMap(([key, each]) =>
    isFields(each) && !Array.isArray(each) ? [[Array.isArray(list) ? '' : key, each] as const] : [],
  )
}

/** Some clients keep the connection one level down. */
function flattened(fields: Fields): Fields {
  const { transport, command } = fields
  if (isFields(transport)) return { ...fields, transport: '', ...transport }
  if (isFields(command) && !Array.isArray(command)) return { ...fields, ...command, command: command.path }
  return fields
}

function isServer(value: unknown): value is Fields {
  if (!isFields(value)) return false
  const fields = flattened(value)
  return Array.isArray(fields.command) || ['command', ...URLS].some((key) => textOf(fields[key]))
}

function serverOf(key: string, given: Fields): PastedServer | Problem {
  const fields = flattened(given)
  const name = key || textOf(fields.name)
  const url = URLS.map((each) => textOf(fields[each])).find(Boolean) ?? ''
  const [command, ...leading]: unknown[] = [fields.command].flat()
  const word = textOf(fields.type) || textOf(fields.transport) || textOf(fields.transportType)
  const spelling = word.toLowerCase().replace(/[-_ ]/g, '')
  const guessed = !url ? 'stdio' : /\/sse\/?([?#]|$)/.test(url) ? 'sse' : 'streamable-http'
  const transport = VAGUE.includes(spelling) ? guessed : TRANSPORTS.get(spelling)
  if (!transport) return { problem: 'transport', name, word }
  if (transport === 'stdio' ? !textOf(command) : !url) return { problem: 'noDestination', name }

  const parts = { args: fields.args ?? [], env: fields.env ?? fields.environment ?? {}, headers: fields.headers ?? {} }
  for (const [part, value] of Object.entries(parts)) {
    const fits = isFields(value) && Array.isArray(value) === (part === 'args') && Object.values(value).every(isPlain)
    if (!fits) return { problem: 'shape', name, word: part }
  }
  const texts = (value: object) => Object.fromEntries(Object.entries(value).map(([at, each]) => [at, String(each)]))
  return {
    name,
    description: textOf(fields.description),
    transport,
    url,
    headers: texts(parts.headers),
    command: textOf(command),
    args: [...leading, ...Object.values(parts.args)].map(String),
    env: texts(parts.env),
    leftOut: LEFT_OUT.filter((each) => fields[each]),
  }
}
