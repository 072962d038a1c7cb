import { Maximize2, Minimize2 } from 'lucide-react'
import { useEffect, useRef } from 'react'
import { useTranslation } from 'react-i18next'
import { classes } from '@/lib/classes'
import { IconButton } from '@/ui/Button'
import { FilePreview } from './FilePreview'
import type { PreviewTarget } from './preview'

/** Beside the page, or in its place when `covering`. */
export function PreviewPanel(props: {
  target: PreviewTarget
  covering: boolean
  /** Absent on a screen with no room for both. */
  onResize?: () => void
  onClose: () => void
}) {
  const { target, covering, onResize, onClose } = props
  const { t } = useTranslation()
  const panel = useRef<HTMLElement>(null)
  useEffect(() => panel.current?.focus(), [target])
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- Escape from any control inside
    <section
      ref={panel}
      tabIndex={-1}
      aria-label={t('artifacts.preview')}
      className={classes(
        'flex min-w-0 flex-col bg-canvas outline-none',
        covering ? 'absolute inset-0' : 'w-1/2 max-w-4xl shrink-0 border-l',
      )}
      onKeyDown={(event) => event.key === 'Escape' && onClose()}
    >
      <FilePreview
        key={target.fileId}
        target={target}
        onClose={onClose}
        sizeControl={
          onResize && (
            <IconButton label={t(covering ? 'artifacts.shrink' : 'artifacts.expand')} onClick={onResize}>
              {covering ? <Minimize2 className="size-3.5" /> : <Maximize2 className="size-3.5" />}
            </IconButton>
          )
        }
      />
    </section>
  )
}
