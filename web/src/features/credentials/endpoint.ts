/** The settings that every resource with members' credentials has, as a form holds them. */
import type { Schemas } from '@/api/types'

export type Endpoint = Pick<
  Schemas['ServerList']['servers'][number],
  | 'name'
  | 'environments'
  | 'auth_mode'
  | 'secret_schema'
  | 'oauth_client'
  | 'allow_insecure_oauth_http'
  | 'allow_insecure_tls_skip_verify'
>

interface SecretSchema {
  header_name: string
  help_url: string
  placeholder: string
}

export type EndpointDraft = Omit<Endpoint, 'name' | 'secret_schema'> & { secret: SecretSchema }

export function secretSchemaOf(endpoint?: Endpoint): SecretSchema {
  return { header_name: '', help_url: '', placeholder: '', ...JSON.parse(endpoint?.secret_schema || '{}') }
}

export function endpointDraft(saved?: Endpoint): EndpointDraft {
  return {
    environments: saved?.environments ?? [],
    auth_mode: saved?.auth_mode ?? 'shared',
    secret: secretSchemaOf(saved),
    // A blank secret keeps the saved one.
    oauth_client: { issuer: '', client_id: '', scopes: '', ...saved?.oauth_client, client_secret: '' },
    allow_insecure_oauth_http: saved?.allow_insecure_oauth_http ?? false,
    allow_insecure_tls_skip_verify: saved?.allow_insecure_tls_skip_verify ?? false,
  }
}

/** What belongs to another `auth_mode` is out of sight, so it isn't sent. */
export function endpointFields({ secret, oauth_client, ...fields }: EndpointDraft) {
  return {
    ...fields,
    secret_schema: fields.auth_mode === 'per_user_secret' ? JSON.stringify(secret) : undefined,
    oauth_client: fields.auth_mode === 'per_user_oauth' ? oauth_client : undefined,
  }
}

/** Whether members' credentials were given on other terms than the draft's, and would be revoked. */
export function changesTerms(saved: Endpoint, { auth_mode, oauth_client }: EndpointDraft): boolean {
  const { issuer, client_id } = saved.oauth_client
  return (
    auth_mode !== saved.auth_mode ||
    oauth_client.issuer.trim() !== issuer ||
    oauth_client.client_id.trim() !== client_id
  )
}
