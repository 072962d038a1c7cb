import type { ReactNode } from 'react'
import { classes } from '@/lib/classes'
import { SidebarDrawer } from './SidebarDrawer'

/** A column of the main area with its top bar. A side panel goes beside it, as a sibling. */
export function Page({ header, children }: { header?: ReactNode; children: ReactNode }) {
  return (
    <div className="flex min-w-0 flex-1 flex-col">
      <header
        className={classes('flex h-13 shrink-0 items-center gap-2 px-2 md:pl-5', header !== undefined && 'border-b')}
      >
        <SidebarDrawer />
        {header}
      </header>
      {children}
    </div>
  )
}
