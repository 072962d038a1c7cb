import { Navigate, useParams } from '@tanstack/react-router'
import { useEffect, useMemo } from 'react'
import { Page } from '@/features/shell/Page'
import { loadMarkdown } from '@/ui/markdown/Markdown'
import { Skeleton } from '@/ui/States'
import { fragmentOf, useFragment } from './address'
import { SessionProblem } from './SessionProblem'
import { SessionView } from './SessionView'
import { useSnapshot } from './useSession'

export function SessionPage() {
  const { sessionId: session_id } = useParams({ from: '/app/sessions/$sessionId' })
  const share_token = useFragment('share_token')
  const address = useMemo(() => ({ session_id, share_token }), [session_id, share_token])
  const snapshot = useSnapshot(address)
  useEffect(() => void loadMarkdown(), [])

  if (snapshot.data?.session.parent_session_id) {
    const sessionId = snapshot.data.session.root_session_id
    const hash = fragmentOf({ share_token, panel: session_id })
    return <Navigate replace to="/sessions/$sessionId" params={{ sessionId }} hash={hash} />
  }
  if (snapshot.data) return <SessionView key={session_id + share_token} address={address} snapshot={snapshot.data} />
  if (snapshot.isError) return <SessionProblem error={snapshot.error} byLink={share_token !== ''} />
  return (
    <Page>
      <div className="column py-4">
        <Skeleton />
      </div>
    </Page>
  )
}
