import { useEffect, useReducer, useState } from 'react'
import { call } from '@/api/client'
import { refresh } from '@/api/queries'
import type { Frame, SessionPage } from '@/api/types'
import { Follower } from './follow'
import { fromSnapshot, reduce } from './state'

export function fetchEvents(sessionId: string, olderCursor = ''): Promise<SessionPage> {
  return call('session/get', { session_id: sessionId, limit: 200, search_after_ctx: olderCursor })
}

const CHANGES_LIST = new Set<Frame['type']>(['user', 'session_turn_settled', 'session.renamed', 'session.deleted'])

/** The live state of the session that the snapshot is of. Mount it anew for another snapshot. */
export function useSession(snapshot: SessionPage) {
  const [state, dispatch] = useReducer(reduce, snapshot, fromSnapshot)
  const [unreachable, setUnreachable] = useState(false)
  const [refusal, setRefusal] = useState<unknown>()
  const { session_id } = snapshot.session
  const { last_event_id } = snapshot

  useEffect(() => {
    let latestRequest = 0
    async function refreshInfo() {
      const request = ++latestRequest
      // If this fails, the header's figures wait for the next turn.
      const page = await call('session/get', { session_id, limit: 1 }).catch(() => undefined)
      if (page && request === latestRequest) dispatch({ type: 'info', info: page.session })
    }

    const follower = new Follower(session_id, last_event_id, {
      onConnected() {
        setUnreachable(false)
        dispatch({ type: 'connected' })
      },
      onFrames(frames) {
        dispatch({ type: 'frames', frames })
        const listChanged = frames.some((frame) => CHANGES_LIST.has(frame.type))
        if (listChanged) void refresh('session/list')
        if (listChanged || frames.some((frame) => frame.event?.usage_metadata)) void refreshInfo()
      },
      onUnreachable: () => setUnreachable(true),
      onRefused: setRefusal,
    })
    return () => follower.stop()
  }, [session_id, last_event_id])

  return { state, dispatch, unreachable, refusal }
}
