import type { Reference } from './capsules'

/** Where a referenced object is shown. */
export function pageOf({ kind, id, alert_id }: Omit<Reference, 'title' | 'incident_id'>): { to: string } {
  const pages = {
    incident: { to: `/incidents/${id}` },
    alert: { to: '/incidents/alerts', search: { alert: id } },
    alert_event: { to: '/incidents/alerts', search: { alert: alert_id } },
    rule: { to: '/incidents/rules', search: { rule: id } },
    host: { to: '/incidents/hosts', search: { host: id } },
    analytics: { to: '/incidents/analytics', search: { days: Number(id) } },
  }
  return pages[kind]
}
