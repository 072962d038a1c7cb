import { lazyRouteComponent } from '@tanstack/react-router'
import { Suspense, useLayoutEffect, useRef, type ReactNode } from 'react'
import { usePreview } from '@/features/artifacts/preview'
import { usePanelSize, WithPanel } from '@/ui/SidePanel'
import { useShownPanel } from './panel'

const TaskPanel = lazyRouteComponent(() => import('./TaskPanel'), 'TaskPanel')

/** A session's page, and the panel of its tasks. That makes way for a file's preview, since three columns don't fit. */
export function WithTasks({ children }: { children: ReactNode }) {
  const shown = useShownPanel()
  const hidden = usePreview() !== undefined
  const size = usePanelSize()
  const open = shown !== ''
  const opener = useRef<Element>(null)
  useLayoutEffect(() => {
    if (open) opener.current = document.activeElement
    else if (opener.current instanceof HTMLElement) opener.current.focus()
  }, [open])
  return (
    <WithPanel
      covered={open && !hidden && size.covering}
      panel={<Suspense>{open && <TaskPanel shown={shown} size={size} hidden={hidden} />}</Suspense>}
    >
      {children}
    </WithPanel>
  )
}
