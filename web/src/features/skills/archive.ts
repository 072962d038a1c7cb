import { queryOptions } from '@tanstack/react-query'
import { call, type BodyOf } from '@/api/client'

export type ArchiveSource = BodyOf<'skill/file/list'>

/** A presented file never changes, and a skill's checksum is its `revision`. */
export function listingQuery(source: ArchiveSource, revision = '') {
  return queryOptions({
    queryKey: ['skill/file/list', source, revision],
    queryFn: () => call('skill/file/list', source),
    staleTime: Infinity,
  })
}

export function archivedFileQuery(source: ArchiveSource, path: string, revision = '') {
  return queryOptions({
    queryKey: ['skill/file/get', source, revision, path],
    queryFn: () => call('skill/file/get', { ...source, path }),
    staleTime: Infinity,
  })
}
