/** The filters and the page are in the address, so that Back from a chat returns to them. */
export interface AuditSearch {
  action?: string
  resource_id?: string
  session_id?: string
  p?: number
}

const text = (value: unknown) => (typeof value === 'string' && value ? value.slice(0, 200) : undefined)

export function auditSearch({ action, resource_id, session_id, p }: Record<string, unknown>): AuditSearch {
  return {
    action: text(action),
    resource_id: text(resource_id),
    session_id: text(session_id),
    p: typeof p === 'number' && Number.isInteger(p) && p > 1 ? p : undefined,
  }
}
