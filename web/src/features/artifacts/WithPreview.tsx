import { lazyRouteComponent, useBlocker, useLocation } from '@tanstack/react-router'
import { Suspense, useEffect, useState, useSyncExternalStore, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import { closePreview, previewOpener, usePreview } from './preview'

// Unlike React's own `lazy`, this reloads the page if an upgrade has removed the script.
const PreviewPanel = lazyRouteComponent(() => import('./PreviewPanel'), 'PreviewPanel')

const roomForBoth = matchMedia('(min-width: 68rem)')

function onRoomChange(listener: () => void): () => void {
  roomForBoth.addEventListener('change', listener)
  return () => roomForBoth.removeEventListener('change', listener)
}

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
  const hasRoom = useSyncExternalStore(onRoomChange, () => roomForBoth.matches)
  const [expanded, setExpanded] = useState(false)
  const covering = target !== undefined && (expanded || !hasRoom)
  useEffect(() => closePreview, [path])
  // Where the panel fills the screen it looks like a page, so Back closes it.
  useBlocker({ shouldBlockFn: closesInstead, enableBeforeUnload: false, disabled: !covering })
  return (
    <div className="relative flex min-w-0 flex-1">
      <div inert={covering} className="isolate flex min-w-0 flex-1">
        {children}
      </div>
      {target && (
        <Suspense>
          <PreviewPanel
            target={target}
            covering={covering}
            onResize={hasRoom ? () => setExpanded(!expanded) : undefined}
            onClose={close}
          />
        </Suspense>
      )}
    </div>
  )
}
