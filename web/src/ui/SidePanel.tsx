import { Maximize2, Minimize2 } from 'lucide-react'
import { useState, useSyncExternalStore, type ReactNode, type Ref } from 'react'
import { useTranslation } from 'react-i18next'
import { classes } from '@/lib/classes'
import { IconButton } from './Button'

const roomForBoth = matchMedia('(min-width: 68rem)')

function onRoomChange(listener: () => void): () => void {
  roomForBoth.addEventListener('change', listener)
  return () => roomForBoth.removeEventListener('change', listener)
}

export interface PanelSize {
  /** Whether the panel takes the page's place. */
  covering: boolean
  /** Absent on a screen with no room for both. */
  resize?: () => void
}

export function usePanelSize(): PanelSize {
  const hasRoom = useSyncExternalStore(onRoomChange, () => roomForBoth.matches)
  const [expanded, setExpanded] = useState(false)
  return { covering: expanded || !hasRoom, resize: hasRoom ? () => setExpanded(!expanded) : undefined }
}

/** A page, and beside it or over it a panel. */
export function WithPanel({ covered, panel, children }: { covered: boolean; panel: ReactNode; children: ReactNode }) {
  return (
    <div className="relative flex min-w-0 flex-1">
      <div inert={covered} className="isolate flex min-w-0 flex-1">
        {children}
      </div>
      {panel}
    </div>
  )
}

interface Props {
  ref: Ref<HTMLElement>
  label: string
  size: PanelSize
  hidden?: boolean
  onClose: () => void
  children: ReactNode
}

export function SidePanel({ ref, label, size, hidden, onClose, children }: Props) {
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- Escape from any control inside
    <section
      ref={ref}
      tabIndex={-1}
      hidden={hidden}
      aria-label={label}
      className={classes(
        'flex min-w-0 flex-col bg-canvas outline-none',
        size.covering ? 'absolute inset-0' : 'w-1/2 max-w-4xl shrink-0 border-l',
      )}
      onKeyDown={(event) => event.key === 'Escape' && !event.defaultPrevented && onClose()}
    >
      {children}
    </section>
  )
}

export function ResizeButton({ covering, resize }: PanelSize) {
  const { t } = useTranslation()
  if (!resize) return null
  return (
    <IconButton label={t(covering ? 'common.shrink' : 'common.expand')} onClick={resize}>
      {covering ? <Minimize2 className="size-3.5" /> : <Maximize2 className="size-3.5" />}
    </IconButton>
  )
}
