import { useQuery } from '@tanstack/react-query'
import { useParams } from '@tanstack/react-router'
import { useEffect, useMemo } from 'react'
import { Page } from '@/features/shell/Page'
import { loadMarkdown } from '@/ui/markdown/Markdown'
import { Skeleton } from '@/ui/States'
import { useFragment } from './address'
import { SessionProblem } from './SessionProblem'
import { SessionView } from './SessionView'
import { fetchEvents } from './useSession'

export function SessionPage() {
  const { sessionId: session_id } = useParams({ from: '/app/sessions/$sessionId' })
  const share_token = useFragment('share_token')
  const address = useMemo(() => ({ session_id, share_token }), [session_id, share_token])
  const snapshot = useQuery({
    queryKey: ['session/get', address, 'snapshot'],
    queryFn: () => fetchEvents(address),
    // The stream takes over from here, so a snapshot is fetched once a visit and never kept.
    staleTime: 'static',
    gcTime: 0,
  })
  useEffect(() => void loadMarkdown(), [])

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
