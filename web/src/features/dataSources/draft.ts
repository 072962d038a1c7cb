/** A data source as its form holds it, and the requests that follow from that. */
import { pairsOf, valuesOf } from '@/features/environments/variables'
import type { Source } from './sources'

export type Draft = ReturnType<typeof sourceDraft>

export function sourceDraft(saved?: Source) {
  return {
    name: saved?.name ?? '',
    team_id: saved?.team_id,
    type: saved?.type ?? 'prometheus',
    description: saved?.description ?? '',
    url: saved?.url ?? '',
    environment_id: saved?.environment_id ?? '',
    auth_type: saved?.auth_type ?? 'none',
    username: saved?.username ?? '',
    // A blank secret keeps the saved one.
    secret: '',
    headers: pairsOf(saved?.headers),
    allow_insecure_tls_skip_verify: saved?.allow_insecure_tls_skip_verify ?? false,
    settings: saved?.settings ?? {},
  }
}

/** All that a test depends on, besides the type. */
export function connectionFields(draft: Draft) {
  const { environment_id, auth_type, username, secret, allow_insecure_tls_skip_verify, settings } = draft
  return {
    url: draft.url.trim(),
    environment_id,
    auth_type,
    username,
    password: auth_type === 'basic' ? secret : '',
    token: auth_type === 'bearer' ? secret : '',
    headers: valuesOf(draft.headers),
    allow_insecure_tls_skip_verify,
    settings,
  }
}

export function sourceFields(draft: Draft) {
  const { name, team_id, description } = draft
  return { name, team_id, description, ...connectionFields(draft) }
}

export function hasMoved(saved: Source | undefined, draft: Draft): boolean {
  if (!saved) return false
  return saved.url !== draft.url.trim().replace(/\/+$/, '') || saved.environment_id !== draft.environment_id
}
