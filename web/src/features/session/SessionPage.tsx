import { useQuery } from '@tanstack/react-query'
import { useParams } from '@tanstack/react-router'
import { useEffect } from 'react'
import { Page } from '@/features/shell/Page'
import { loadMarkdown } from '@/ui/markdown/Markdown'
import { Skeleton } from '@/ui/States'
import { SessionProblem } from './SessionProblem'
import { SessionView } from './SessionView'
import { fetchEvents } from './useSession'

export function SessionPage() {
  const { sessionId } = useParams({ from: '/app/sessions/$sessionId' })
  const snapshot = useQuery({
    queryKey: ['session/get', sessionId],
    queryFn: () => fetchEvents(sessionId),
    // The stream takes over from here, so a snapshot is fetched once a visit and never kept.
    staleTime: 'static',
    gcTime: 0,
  })
  useEffect(() => void loadMarkdown(), [])

  if (snapshot.data) return <SessionView key={sessionId} snapshot={snapshot.data} />
  if (snapshot.isError) return <SessionProblem error={snapshot.error} />
  return (
    <Page>
      <div className="column py-4">
        <Skeleton />
      </div>
    </Page>
  )
}
