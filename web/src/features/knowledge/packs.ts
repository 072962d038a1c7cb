import { notifyManager, queryOptions } from '@tanstack/react-query'
import { call, type BodyOf } from '@/api/client'
import { allPages, refresh } from '@/api/queries'
import type { Schemas } from '@/api/types'
import type { Scoped } from '@/features/scope/scopes'

export const DUTY = 'DUTY.md'
export const MAX_FILES = 100
export const MAX_PACK_BYTES = 5 * 1024 * 1024

export type PackFile = Schemas['KnowledgeFileInfo']
export type Stored = Pick<Schemas['KnowledgeFileContent'], 'file' | 'content'>

/** A scope's knowledge. `id` is blank until its first file is saved. */
export interface Pack extends Scoped {
  id: string
  files: PackFile[]
}

export function sizeLimit(path: string): number {
  return path === DUTY ? 32 * 1024 : 1024 * 1024
}

/** The server refuses `duty.md`, and whoever writes that means DUTY.md. */
export function spelled(path: string): string {
  return path.toLowerCase() === DUTY.toLowerCase() ? DUTY : path.normalize()
}

export function fileAt(pack: Pack, path: string): PackFile | undefined {
  return pack.files.find((file) => file.rel_path === path)
}

export function packsQuery(request: BodyOf<'knowledge/pack/list'>) {
  return queryOptions({
    queryKey: ['knowledge/pack/list', request],
    queryFn: () => allPages(async (page) => (await call('knowledge/pack/list', { ...request, ...page })).packs),
    // Teammates and the agent write too, and nothing tells this page.
    staleTime: 0,
  })
}

export function filesQuery(packId: string) {
  return queryOptions({
    queryKey: ['knowledge/file/list', packId],
    queryFn: async () => (await call('knowledge/file/list', { pack_id: packId })).files,
    staleTime: 0,
  })
}

export function contentQuery(packId: string, { rel_path, version }: Pick<PackFile, 'rel_path' | 'version'>) {
  return queryOptions({
    queryKey: ['knowledge/file/get', packId, rel_path, version],
    queryFn: (): Promise<Stored> => call('knowledge/file/get', { pack_id: packId, rel_path }),
    staleTime: Infinity,
  })
}

/** Ends once the page has been told, so that a draft dropped next never uncovers the old text. */
export async function refreshPacks(): Promise<void> {
  await refresh('knowledge/pack/list', 'knowledge/file/list')
  await new Promise<void>((resolve) => notifyManager.schedule(resolve))
}

/** Asked for each time, since the pack may have been deleted or moved while the page was open. */
export async function ensurePack({ team_id }: Scoped): Promise<string> {
  const { pack_id } = await call('knowledge/pack/ensure', { scope: team_id ? 'team' : 'account', scope_id: team_id })
  return pack_id
}

export async function putFile(packId: string, path: string, content: Blob, expectedVersion: number) {
  const bytes = new Uint8Array(await content.arrayBuffer())
  const content_b64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''))
  return call('knowledge/file/put', { pack_id: packId, rel_path: path, content_b64, expected_version: expectedVersion })
}
