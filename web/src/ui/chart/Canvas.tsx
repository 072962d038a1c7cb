import { useEffect, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { onThemeChange } from '@/lib/theme'
import type { Plot } from './plot'

/** Draws lines over time, and again whenever `drawn` is another object. */
export function Canvas(props: { name: string; drawn: Plot; onPoint: (index: number | null) => void }) {
  const { t } = useTranslation()
  const { name, drawn, onPoint } = props
  const host = useRef<HTMLDivElement>(null)
  const [failed, setFailed] = useState(false)

  useEffect(() => {
    const element = host.current
    if (!element) return
    let dispose: (() => void) | undefined
    let current = true
    import('./plot')
      .then(({ plot }) => {
        if (!current) return
        let erase = plot(element, drawn, onPoint)
        const stopListening = onThemeChange(() => {
          erase()
          erase = plot(element, drawn, onPoint)
        })
        dispose = () => {
          stopListening()
          erase()
        }
      })
      .catch(() => setFailed(true))
    return () => {
      current = false
      dispose?.()
    }
  }, [drawn, onPoint])

  if (failed) return <p className="py-2 text-sm text-muted">{t('findings.chartFailed')}</p>
  return (
    <div
      ref={host}
      role="img"
      aria-label={t('findings.chartOf', { name })}
      className="overflow-hidden"
      style={{ height: drawn.height }}
    />
  )
}
