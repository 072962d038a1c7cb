/** A server as its form holds it, and the requests that follow from that. */
import { changesTerms, endpointDraft, endpointFields } from '@/features/credentials/endpoint'
import { pairsOf, valuesOf, variablesOf } from '@/features/environments/variables'
import type { PastedServer } from './pasted'
import type { Server } from './servers'

export type Draft = ReturnType<typeof serverDraft>

/** Other clients fill these in, and READMEs leave them for the reader. */
const PLACEHOLDER = /\$\{[^}\n]+\}|<[\w -]*(?:your|token|key|secret)[\w -]*>|\byour[_-][\w-]+/gi

function unquoted(line: string): string {
  try {
    return line.startsWith('"') ? (JSON.parse(line) as string) : line
  } catch {
    return line
  }
}

/** One word a line. A line that is a JSON string stands for a word that a bare line can't hold. */
export function wordsOf(lines: string): string[] {
  return lines
    .split('\n')
    .flatMap((line) => line.trim() || [])
    .map(unquoted)
}

export function linesOf(words: string[] = []): string {
  return words.map((word) => (wordsOf(word)[0] === word ? word : JSON.stringify(word))).join('\n')
}

export function serverDraft(saved: Server | undefined, teamId: number) {
  return {
    name: saved?.name ?? '',
    team_id: saved?.team_id ?? teamId,
    description: saved?.description ?? '',
    transport: saved?.transport ?? 'streamable-http',
    url: saved?.url ?? '',
    headers: pairsOf(saved?.headers),
    command: saved?.command ?? '',
    args: linesOf(saved?.args),
    env: pairsOf(saved?.env),
    connect_timeout: String(saved?.connect_timeout ?? ''),
    call_timeout: String(saved?.call_timeout ?? ''),
    approval: saved?.approval ?? 'unless_read_only',
    trusted_tools: linesOf(saved?.trusted_tools),
    endpoint: endpointDraft(saved),
  }
}

/** A name and a description that are already there stay. */
export function withPasted(draft: Draft, { name, description, transport, url, command, ...pasted }: PastedServer) {
  return {
    name: draft.name || name,
    description: draft.description || description,
    transport,
    url,
    command,
    args: linesOf(pasted.args),
    headers: pairsOf(pasted.headers),
    env: pairsOf(pasted.env),
  }
}

function destinationFields({ transport, url, command, args }: Draft) {
  return transport === 'stdio' ? { command: command.trim(), args: wordsOf(args) } : { url: url.trim() }
}

/** All that a test depends on. */
export function connectionFields(draft: Draft) {
  return {
    transport: draft.transport,
    ...destinationFields(draft),
    ...(draft.transport === 'stdio' ? { env: valuesOf(draft.env) } : { headers: valuesOf(draft.headers) }),
    connect_timeout: Number(draft.connect_timeout),
    ...endpointFields(draft.endpoint),
  }
}

export function serverFields(draft: Draft) {
  return {
    server_name: draft.name,
    team_id: draft.team_id,
    description: draft.description,
    ...connectionFields(draft),
    call_timeout: Number(draft.call_timeout),
    approval: draft.approval,
    trusted_tools: wordsOf(draft.trusted_tools),
  }
}

const differ = (one: unknown, other: unknown) => JSON.stringify(one) !== JSON.stringify(other)

export function hasMoved(saved: Server, draft: Draft): boolean {
  return differ(destinationFields(draft), destinationFields(serverDraft(saved, 0)))
}

/** Whether saving would revoke members' credentials. A variable may tell a program where to send them. */
export function revokes(saved: Server, draft: Draft): boolean {
  const changesVariables = draft.transport === 'stdio' && differ(valuesOf(draft.env), saved.env)
  const changes = hasMoved(saved, draft) || changesVariables || changesTerms(saved, draft.endpoint)
  return changes && saved.auth_mode !== 'shared'
}

export function placeholdersIn(draft: Draft): string[] {
  const isProgram = draft.transport === 'stdio'
  const values = (isProgram ? draft.env : draft.headers).map(({ value }) => value)
  const texts = [...(isProgram ? [draft.command, draft.args] : [draft.url]), ...values]
  return [...new Set(texts.join('\n').match(PLACEHOLDER))]
}

/** A name that is given twice would silently lose one of its values. */
export function repeatedName(draft: Draft): string | undefined {
  const isProgram = draft.transport === 'stdio'
  const names = variablesOf(isProgram ? draft.env : draft.headers).map(({ name }) => name.trim())
  const keys = isProgram ? names : names.map((name) => name.toLowerCase())
  return names.find((_, index) => keys.indexOf(keys[index] ?? '') < index)
}
