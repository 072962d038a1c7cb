import { useQuery } from '@tanstack/react-query'
import { useEffect, useReducer, useRef, useState, type Dispatch } from 'react'
import { flushSync } from 'react-dom'
import { call } from '@/api/client'
import { refresh } from '@/api/queries'
import type { Frame, SessionPage } from '@/api/types'
import { closePreview } from '@/features/artifacts/preview'
import { isLive, needsYou } from '@/features/tasks/tasks'
import type { SessionAddress } from './address'
import { recheckAfter } from './environment/places'
import { Follower } from './follow'
import { fromSnapshot, reduce, type Action, type SessionState } from './state'

export function fetchEvents(address: SessionAddress, olderCursor = '', limit = 200): Promise<SessionPage> {
  return call('session/get', { ...address, limit, search_after_ctx: olderCursor, mark_read: false })
}

export function useSnapshot(address: SessionAddress) {
  return useQuery({
    queryKey: ['session/get', address, 'snapshot'],
    queryFn: () => fetchEvents(address),
    // The stream takes over from here, so a snapshot is fetched once a visit and never kept.
    staleTime: 'static',
    gcTime: 0,
  })
}

export async function loadOlderPage(
  address: SessionAddress,
  { state, dispatch }: { state: SessionState; dispatch: Dispatch<Action> },
  holdPosition: () => () => void,
  limit?: number,
): Promise<void> {
  const cursor = state.olderCursor
  const page = await fetchEvents(address, cursor, limit)
  const restorePosition = holdPosition()
  flushSync(() => dispatch({ type: 'older', cursor, page }))
  restorePosition()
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

/** Changes when a session's row in the list may, which most frames about tasks don't bring about. */
function standingOf({ tasks }: SessionState): string {
  return [tasks.some((task) => task.working), tasks.filter(needsYou).length, tasks.filter(isLive).length].join()
}

/**
 * The live state of the session that the snapshot is of. Mount it anew for another snapshot. `ended` is for a
 * subagent's, which then needs no stream.
 */
export function useSession(address: SessionAddress, snapshot: SessionPage, ended = false) {
  const [state, dispatch] = useReducer(reduce, snapshot, fromSnapshot)
  const [unreachable, setUnreachable] = useState(false)
  const [refusal, setRefusal] = useState<unknown>()
  const { last_event_id } = snapshot

  // What no frame tells: token counts, sharing, archiving, a runner's status. It is fetched again whenever the tab
  // comes back into view.
  const { data: info, dataUpdatedAt: fetchedAt } = useQuery({
    queryKey: ['session/get', address, 'info'],
    queryFn: async () => (await fetchEvents(address, '', 1)).session,
    initialData: snapshot.session,
    refetchOnWindowFocus: 'always',
    refetchInterval: ({ state: { data } }) =>
      data && !data.root_session_id ? recheckAfter(data.bound_environment) : false,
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

  const standing = standingOf(state)
  const listed = useRef(standing)
  useEffect(() => {
    if (listed.current !== standing) void refresh('session/list', 'session/get')
    listed.current = standing
  }, [standing])

  const following = useRef<Follower>(null)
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
    following.current = follower
    return () => follower.stop()
  }, [address, last_event_id])
  useEffect(() => {
    if (ended) following.current?.finish()
  }, [ended])

  return { state, dispatch, unreachable, refusal }
}
