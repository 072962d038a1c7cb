import { skipToken, useQuery } from '@tanstack/react-query'
import { useEffect } from 'react'
import { ApiError } from '@/api/errors'
import type { Schemas } from '@/api/types'
import { toEvent, type Draft } from './pages'

type DraftInfo = Schemas['StatusDraftInfo']

/** Null if it has expired or never was. This route is a GET outside /safari, so the API's client can't reach it. */
async function fetchDraft(draft_id: string): Promise<DraftInfo | null> {
  const url = new URL(`status-page/draft/info?${new URLSearchParams({ draft_id })}`, document.baseURI)
  const response = await fetch(url).catch(() => {
    throw new ApiError(0)
  })
  const body = await response.json().catch(() => null)
  if (response.ok && body) return body.data
  const error = ApiError.from(response, body)
  if (error.code === 'ResourceNotFound') return null
  throw error
}

const isFinal = (info?: DraftInfo | null) => info === null || info?.status === 'published'

/** It is published in another tab, so until it has been, it is fetched again each time that the reader comes back. */
export function useDraft(id: string | undefined) {
  const query = useQuery({
    queryKey: ['status-page/draft/info', id],
    queryFn: id ? () => fetchDraft(id) : skipToken,
    staleTime: ({ state }) => (isFinal(state.data) ? Infinity : 0),
    gcTime: Infinity,
  })
  const { refetch } = query
  const mayChange = Boolean(id) && !isFinal(query.data)
  // The query notices a tab that was hidden, but not a window that was beside another.
  useEffect(() => {
    if (!mayChange) return
    const again = () => void refetch()
    addEventListener('focus', again)
    return () => removeEventListener('focus', again)
  }, [mayChange, refetch])
  return query
}

export interface DraftResult {
  draft_id: string
  draft: Draft
}

export function readResult(output = ''): DraftResult | undefined {
  try {
    const result = JSON.parse(output)
    return result.draft_id && result.draft.page_id ? result : undefined
  } catch {
    return undefined
  }
}

export function toReview({ draft_id, draft }: DraftResult) {
  if (draft.change_id) return toEvent(draft, { action: 'add-update', draft: draft_id })
  return toEvent({ ...draft, change_id: 'new' }, { draft: draft_id })
}

export const toPublished = (info: DraftInfo) => toEvent({ ...info.draft, change_id: info.published_change_id })
