import { useCallback, useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useBackToTop } from '@/lib/hooks'
import { Button } from '@/ui/Button'
import { Dialog } from '@/ui/Dialog'
import { SearchBox } from '@/ui/SearchBox'
import type { Capsule } from './capsules'
import { IncidentOptions } from './IncidentOptions'

interface Props {
  title: string
  description: string
  onChoose: (capsule: Capsule) => void
  onClose: () => void
  /** More buttons. */
  children?: ReactNode
}

export function IncidentDialog({ onChoose, children, ...dialog }: Props) {
  const { t } = useTranslation()
  const [query, setQuery] = useState('')
  const list = useBackToTop(query)
  const [input, setInput] = useState<HTMLElement | null>()
  const findInput = useCallback((box: HTMLElement | null) => setInput(box?.querySelector('input')), [])
  return (
    <Dialog {...dialog}>
      <div ref={findInput}>
        <SearchBox label={t('references.search')} maxLength={200} value={query} onChange={setQuery} />
      </div>
      <div ref={list} className="-mx-1 mt-2 h-[min(21.5rem,45dvh)] overflow-y-auto">
        {input && <IncidentOptions input={input} query={query} onChoose={onChoose} />}
      </div>
      <div className="mt-3 flex justify-end gap-2">
        {children}
        <Button onClick={dialog.onClose}>{t('common.cancel')}</Button>
      </div>
    </Dialog>
  )
}
