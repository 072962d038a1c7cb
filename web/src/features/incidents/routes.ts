import { createRoute, lazyRouteComponent } from '@tanstack/react-router'
import { app } from '@/parentRoutes'

const pages = () => import('./pages')

/** The router reads `?rule=500` as a number. */
const name = (value: unknown) => (value === undefined || value === '' ? undefined : String(value).slice(0, 200))

const layout = createRoute({
  getParentRoute: () => app,
  path: 'incidents',
  component: lazyRouteComponent(pages, 'IncidentsLayout'),
})

const list = createRoute({
  getParentRoute: () => layout,
  path: '/',
  component: lazyRouteComponent(pages, 'IncidentsPage'),
})

const alerts = createRoute({
  getParentRoute: () => layout,
  path: 'alerts',
  validateSearch: ({ alert }): { alert?: string } => ({ alert: name(alert) }),
  component: lazyRouteComponent(pages, 'AlertsPage'),
})

const rules = createRoute({
  getParentRoute: () => layout,
  path: 'rules',
  validateSearch: ({ rule }): { rule?: string } => ({ rule: name(rule) }),
  component: lazyRouteComponent(pages, 'RulesPage'),
})

const hosts = createRoute({
  getParentRoute: () => layout,
  path: 'hosts',
  validateSearch: ({ host }): { host?: string } => ({ host: name(host) }),
  component: lazyRouteComponent(pages, 'HostsPage'),
})

const changes = createRoute({
  getParentRoute: () => layout,
  path: 'changes',
  component: lazyRouteComponent(pages, 'ChangesPage'),
})

const analytics = createRoute({
  getParentRoute: () => layout,
  path: 'analytics',
  validateSearch: ({ days }): { days?: number } => ({
    days: Number(days) >= 1 ? Math.min(Math.floor(Number(days)), 366) : undefined,
  }),
  component: lazyRouteComponent(pages, 'AnalyticsPage'),
})

const incident = createRoute({
  getParentRoute: () => app,
  path: 'incidents/$incidentId',
  component: lazyRouteComponent(pages, 'IncidentPage'),
})

export const incidentRoutes = [layout.addChildren([list, alerts, rules, hosts, changes, analytics]), incident] as const
