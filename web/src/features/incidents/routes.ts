import { createRoute, lazyRouteComponent } from '@tanstack/react-router'
import { app } from '@/parentRoutes'

const list = createRoute({
  getParentRoute: () => app,
  path: 'incidents',
  component: lazyRouteComponent(() => import('./IncidentsPage'), 'IncidentsPage'),
})

export const incidentRoutes = [list] as const
