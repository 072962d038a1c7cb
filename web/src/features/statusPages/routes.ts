import { createRoute, lazyRouteComponent } from '@tanstack/react-router'
import { app } from '@/parentRoutes'

const list = createRoute({
  getParentRoute: () => app,
  path: 'status-page',
  component: lazyRouteComponent(() => import('./StatusPagesPage'), 'StatusPagesPage'),
})

export const statusPageRoutes = [list] as const
