import { createRoute, lazyRouteComponent } from '@tanstack/react-router'
import { app } from '@/parentRoutes'

/** `incident` and `maintenance` are an event's id, or `new`. */
export type PageSearch = Partial<Record<'menu' | 'incident' | 'maintenance' | 'action' | 'draft', string>>

const text = (value: unknown) => (value == null ? undefined : String(value))

const list = createRoute({
  getParentRoute: () => app,
  path: 'status-page',
  component: lazyRouteComponent(() => import('./StatusPagesPage'), 'StatusPagesPage'),
})

const page = createRoute({
  getParentRoute: () => app,
  path: 'status-page/$pageId',
  validateSearch: ({ menu, incident, maintenance, action, draft }): PageSearch => ({
    menu: text(menu),
    incident: text(incident),
    maintenance: text(maintenance),
    action: text(action),
    draft: text(draft),
  }),
  component: lazyRouteComponent(() => import('./ManagePage'), 'ManagePage'),
})

export const statusPageRoutes = [list, page] as const
