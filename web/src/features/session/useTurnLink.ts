import { t } from 'i18next'
import { useEffect, useEffectEvent, useState } from 'react'
import { toastError } from '@/ui/Toasts'
import { useFragment } from './address'
import type { SessionState } from './state'

/** The most events that the server gives at once. */
const LARGEST_PAGE = 1000

/** Goes to the turn that `#turn=` names. Gives its id, and whether older pages are still being searched for it. */
export function useTurnLink(
  { turns, olderCursor }: SessionState,
  loadOlder: (limit: number) => Promise<void>,
  reveal: (element: Element) => void,
) {
  const linked = useFragment('turn')
  // A link is followed once, so that rewinding its turn doesn't start a search for it.
  const [followed, setFollowed] = useState<{ id: string; error?: unknown }>({ id: '' })
  const seeking = linked !== followed.id
  // The first turn may begin on an older page.
  if (seeking && (!linked || !olderCursor || turns.findIndex((turn) => turn.invocationId === linked) > 0)) {
    setFollowed({ id: linked })
  }

  const searchOn = useEffectEvent(() => loadOlder(LARGEST_PAGE))
  useEffect(() => {
    if (seeking) searchOn().catch((error: unknown) => setFollowed({ id: linked, error }))
  }, [seeking, linked, olderCursor])

  useEffect(() => {
    if (!followed.id) return
    const turn = document.querySelector<HTMLElement>(`[data-turn="${CSS.escape(followed.id)}"]`)
    if (!turn) return toastError(followed.error ?? t('session.turnGone'))
    turn.focus({ preventScroll: true })
    reveal(turn)
  }, [followed, reveal])

  return { linked, seeking }
}
