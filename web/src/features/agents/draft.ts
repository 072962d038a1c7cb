/** An agent as its form holds it, and the requests that follow from that. */
import { changesTerms, endpointDraft, endpointFields } from '@/features/credentials/endpoint'
import type { Agent } from './agents'

export type Draft = ReturnType<typeof agentDraft>
export type Template = Pick<Agent, 'name' | 'card_url' | 'instructions'>

export const DEFAULT_HEADER = 'X-API-Key'

export function agentDraft(saved?: Agent) {
  return {
    name: saved?.name ?? '',
    team_id: saved?.team_id,
    instructions: saved?.instructions ?? '',
    card_url: saved?.card_url ?? '',
    streaming: saved?.streaming ?? true,
    auth_type: saved?.auth_type ?? 'none',
    header: saved?.auth_config.header ?? DEFAULT_HEADER,
    // A blank secret keeps the saved one.
    secret: '',
    endpoint: endpointDraft(saved),
  }
}

function authConfig({ auth_type, header, secret }: Draft) {
  if (auth_type === 'none') return undefined
  return auth_type === 'bearer' ? { token: secret } : { api_key: secret, header }
}

/** All that a test depends on. */
export function connectionFields(draft: Draft) {
  return {
    card_url: draft.card_url.trim(),
    auth_type: draft.auth_type,
    auth_config: authConfig(draft),
    ...endpointFields(draft.endpoint),
  }
}

export function agentFields(draft: Draft) {
  const { name: agent_name, team_id, instructions, streaming } = draft
  return { agent_name, team_id, instructions, streaming, ...connectionFields(draft) }
}

export function hasMoved(saved: Agent | undefined, draft: Draft): boolean {
  return saved !== undefined && saved.card_url !== draft.card_url.trim()
}

/** Whether saving would revoke members' credentials. */
export function revokes(saved: Agent, draft: Draft): boolean {
  return saved.auth_mode !== 'shared' && (hasMoved(saved, draft) || changesTerms(saved, draft.endpoint))
}

export function identitiesOf({ auth_type, endpoint }: Draft) {
  if (endpoint.auth_mode === 'shared') return auth_type === 'none' ? 'none' : 'service'
  return auth_type === 'none' ? 'member' : 'both'
}
