import { useQuery } from '@tanstack/react-query'
import { useEffect, useReducer, useState } from 'react'
import { call } from '@/api/client'
import { refresh } from '@/api/queries'
import type { Frame, SessionPage } from '@/api/types'
import { closePreview } from '@/features/artifacts/preview'
import type { SessionAddress } from './address'
import { Follower } from './follow'
import { fromSnapshot, reduce } from './state'

export function fetchEvents(address: SessionAddress, olderCursor = '', limit = 200): Promise<SessionPage> {
  return call('session/get', { ...address, limit, search_after_ctx: olderCursor, mark_read: false })
}

const CHANGES_LIST = new Set<Frame['type']>([
  'user',
  'session_turn_resumed',
  'session_turn_settled',
  'session.renamed',
  'session.deleted',
])

const REMOVES_FILES = new Set<Frame['type']>(['session.rewound', 'session.deleted'])

function changesFigures({ event }: Frame): boolean {
  return event?.detail.kind === 'model_message' || event?.detail.kind === 'compacted'
}

/** The live state of the session that the snapshot is of. Mount it anew for another snapshot. */
export function useSession(address: SessionAddress, snapshot: SessionPage) {
  const [state, dispatch] = useReducer(reduce, snapshot, fromSnapshot)
  const [unreachable, setUnreachable] = useState(false)
  const [refusal, setRefusal] = useState<unknown>()
  const { last_event_id } = snapshot

  // What no frame tells: token counts, sharing, archiving. It is fetched again whenever the tab comes back into view.
  const { data: info, dataUpdatedAt: fetchedAt } = useQuery({
    queryKey: ['session/get', address, 'info'],
    queryFn: async () => (await fetchEvents(address, '', 1)).session,
    initialData: snapshot.session,
    refetchOnWindowFocus: 'always',
    gcTime: 0,
  })
  useEffect(() => dispatch({ type: 'info', info }), [info])

  useEffect(() => {
    if (!info.has_unread || document.hidden) return
    // If this fails, the dot stays until the next look.
    call('session/read', address).then(
      () => refresh('session/list'),
      () => {},
    )
  }, [address, info.has_unread, fetchedAt])

  useEffect(() => {
    const follower = new Follower(address, last_event_id, {
      onConnected() {
        setUnreachable(false)
        dispatch({ type: 'connected' })
      },
      onFrames(frames) {
        dispatch({ type: 'frames', frames })
        if (frames.some((frame) => REMOVES_FILES.has(frame.type))) closePreview()
        const listChanged = frames.some((frame) => CHANGES_LIST.has(frame.type))
        if (listChanged) void refresh('session/list')
        if (listChanged || frames.some(changesFigures)) void refresh('session/get')
      },
      onUnreachable: () => setUnreachable(true),
      onRefused(error) {
        closePreview()
        setRefusal(error)
      },
    })
    return () => follower.stop()
  }, [address, last_event_id])

  return { state, dispatch, unreachable, refusal }
}
