import { useParams } from '@tanstack/react-router'

export function useOpenSessionId(): string | undefined {
  return useParams({ strict: false, select: (params) => params.sessionId })
}
