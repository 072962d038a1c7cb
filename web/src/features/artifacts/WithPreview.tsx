import { lazyRouteComponent, useBlocker, useLocation } from '@tanstack/react-router'
import { Suspense, useEffect, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import { usePanelSize, WithPanel } from '@/ui/SidePanel'
import { closePreview, previewOpener, usePreview } from './preview'

// Unlike React's own `lazy`, this reloads the page if an upgrade has removed the script.
const PreviewPanel = lazyRouteComponent(() => import('./PreviewPanel'), 'PreviewPanel')

function close(): void {
  flushSync(closePreview)
  previewOpener()?.focus()
}

function closesInstead({ action }: { action: string }): boolean {
  if (action === 'BACK') close()
  return action === 'BACK'
}

/** The page, and the file that has been opened from it. */
export function WithPreview({ children }: { children: ReactNode }) {
  const target = usePreview()
  const path = useLocation({ select: (location) => location.pathname })
  const size = usePanelSize()
  const covering = target !== undefined && size.covering
  useEffect(() => closePreview, [path])
  // Where the panel fills the screen it looks like a page, so Back closes it.
  useBlocker({ shouldBlockFn: closesInstead, enableBeforeUnload: false, disabled: !covering })
  return (
    <WithPanel
      covered={covering}
      panel={<Suspense>{target && <PreviewPanel target={target} size={size} onClose={close} />}</Suspense>}
    >
      {children}
    </WithPanel>
  )
}
