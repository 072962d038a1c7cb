/** The member's own credentials, for whatever kind of resource takes one. */
import { useQuery } from '@tanstack/react-query'
import { useEffect } from 'react'
import { call } from '@/api/client'
import { refresh } from '@/api/queries'
import type { Schemas } from '@/api/types'

export type Credential = Schemas['CredentialInfo']

const CHANNEL = 'midwatch.credentials'

export const refreshCredentials = () => refresh('credential/list')

/** Tells the console's other windows. The one that OAuth comes back to has no opener. */
export function announceCredential(): void {
  const channel = new BroadcastChannel(CHANNEL)
  // oxlint-disable-next-line unicorn/require-post-message-target-origin -- a channel has none
  channel.postMessage('changed')
  channel.close()
}

export function useCredentials() {
  const query = useQuery({
    queryKey: ['credential/list'],
    queryFn: async () => (await call('credential/list')).credentials,
    staleTime: 0,
  })
  const { refetch } = query
  useEffect(() => {
    const channel = new BroadcastChannel(CHANNEL)
    channel.addEventListener('message', () => void refetch())
    // No message comes if the server's public address isn't this window's.
    const look = () => void refetch({ cancelRefetch: false })
    addEventListener('focus', look)
    return () => {
      channel.close()
      removeEventListener('focus', look)
    }
  }, [refetch])
  return query
}

export function useOwnCredential(resourceId: string): Credential | undefined {
  return useCredentials().data?.find((each) => each.resource_id === resourceId)
}

export async function putSecret(resource_id: string, secret: string, session_id?: string): Promise<void> {
  await call('credential/secret/put', { resource_id, secret, session_id })
  await refreshCredentials()
}

export async function revokeCredential(resource_id: string): Promise<void> {
  await call('credential/revoke', { resource_id })
  await refreshCredentials()
}
