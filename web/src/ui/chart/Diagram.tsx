import { Code } from 'lucide-react'
import { useEffect, useRef, useState, useSyncExternalStore, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { onThemeChange } from '@/lib/theme'
import { IconButton } from '../Button'
import { CopyButton } from '../CopyButton'
import { Skeleton } from '../States'
import type { Drawing, Notation } from './draw'

/** A wide drawing shrinks this far to fit, and then scrolls, so that it stays legible. */
const SMALLEST_SCALE = 0.6
const PADDING = 24
const NARROWEST = 280

function isDark(): boolean {
  const { theme } = document.documentElement.dataset
  return theme === 'dark' || (theme !== 'light' && matchMedia('(prefers-color-scheme: dark)').matches)
}

/** A fence of Mermaid, or of an ECharts option, drawn. `children` shows its source. */
export function Diagram({ notation, source, children }: { notation: Notation; source: string; children: ReactNode }) {
  const { t } = useTranslation()
  const figure = useRef<HTMLElement>(null)
  const dark = useSyncExternalStore(onThemeChange, isDark)
  const [outcome, setOutcome] = useState<Drawing | Error>()
  const [showSource, setShowSource] = useState(false)

  useEffect(() => {
    let current = true
    const width = Math.max(NARROWEST, (figure.current?.clientWidth ?? 0) - PADDING)
    void import('./draw')
      .then(({ draw }) => draw(notation, source, dark, width))
      .catch((error: unknown) => (error instanceof Error ? error : new Error(String(error))))
      .then((drawn) => current && setOutcome(drawn))
    return () => {
      current = false
    }
  }, [notation, source, dark])

  const label = t(`artifacts.drawings.${notation}`)
  const failed = outcome instanceof Error
  return (
    <figure ref={figure} aria-label={label} className="rounded-lg border bg-sunken">
      <figcaption className="flex items-center pl-3 text-xs text-muted">
        <span className="flex-1" title={failed ? outcome.message : undefined}>
          {failed ? t('artifacts.drawings.failed') : label}
        </span>
        {!failed && (
          <IconButton
            label={t('artifacts.source')}
            aria-pressed={showSource}
            onClick={() => setShowSource(!showSource)}
          >
            <Code className={showSource ? 'size-3.5 text-accent' : 'size-3.5'} />
          </IconButton>
        )}
        <CopyButton text={source} />
      </figcaption>
      {failed || showSource ? (
        children
      ) : outcome ? (
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it
        <div tabIndex={0} className="overflow-x-auto px-3 pb-3">
          <img src={outcome.url} alt={label} className="mx-auto" style={{ minWidth: outcome.width * SMALLEST_SCALE }} />
        </div>
      ) : (
        <Skeleton />
      )}
    </figure>
  )
}
