import createClient from 'openapi-fetch'
import { ApiError } from './errors'
import type { paths } from './schema'
import type { Schemas } from './types'

type Json<T> = T extends { content: { 'application/json': infer Body } } ? Body : never
type Unprefixed<Path> = Path extends `/safari/${infer Name}` ? Name : never
type Operation<R extends Route> = paths[`/safari/${R}`]['post']
type Success<Responses> = Json<Responses[keyof Responses & (200 | 202)]>

export type Route = Unprefixed<keyof paths>
export type BodyOf<R extends Route> = Operation<R> extends { requestBody?: infer Body } ? Json<Body> : never
export type DataOf<R extends Route> =
  Operation<R> extends { responses: infer Responses }
    ? Success<Responses> extends { data: infer Data }
      ? Data
      : never
    : never
type BodyArgument<R extends Route> = [BodyOf<R>] extends [never] ? [] : [body: BodyOf<R>]

interface Options {
  body: unknown
  signal?: AbortSignal
  parseAs?: 'stream' | 'blob'
}

/** openapi-fetch can't follow a route that is a type parameter, so the exported functions carry the types. */
const post = createClient<paths>({ baseUrl: new URL('.', document.baseURI).href }).POST as unknown as (
  path: string,
  options: Options,
) => Promise<{ data?: unknown; error?: unknown; response: Response }>

let signedOut = () => {}

export function onSignedOut(handler: () => void): void {
  signedOut = handler
}

async function send(route: Route, options: Options): Promise<unknown> {
  const { data, error, response } = await post(`/safari/${route}`, options).catch(() => {
    throw new ApiError(0)
  })
  if (response.ok) return data
  if (response.status === 401 && !route.startsWith('auth/')) signedOut()
  throw ApiError.from(response, error)
}

export async function call<R extends Route>(route: R, ...[body]: BodyArgument<R>): Promise<DataOf<R>> {
  const envelope = (await send(route, { body: body ?? {} })) as { data: DataOf<R> }
  return envelope.data
}

export async function upload(sessionId: string, file: File, relativePath = ''): Promise<Schemas['UploadedAttachment']> {
  const body = new FormData()
  body.set('session_id', sessionId)
  if (relativePath) body.set('relative_path', relativePath)
  body.set('file', file)
  const envelope = (await send('attachment/upload', { body })) as { data: Schemas['UploadedAttachment'] }
  return envelope.data
}

export async function uploadSkill(
  file: File,
  fields: { team_id: number; replace: boolean } | { skill_id: string },
): Promise<Schemas['SkillInfo']> {
  const body = new FormData()
  for (const [name, value] of Object.entries(fields)) body.set(name, String(value))
  body.set('file', file)
  return ((await send('skill/upload', { body })) as { data: Schemas['SkillInfo'] }).data
}

export async function fetchSkillArchive(skill_id: string): Promise<Blob> {
  return (await send('skill/download', { body: { skill_id }, parseAs: 'blob' })) as Blob
}

export async function exportSession(body: BodyOf<'session/export'>): Promise<Blob> {
  return (await send('session/export', { body, parseAs: 'blob' })) as Blob
}

export async function openStream(body: BodyOf<'session/subscribe'>, signal: AbortSignal) {
  return (await send('session/subscribe', { body, signal, parseAs: 'stream' })) as ReadableStream<Uint8Array>
}
