import { useEffect, useRef } from 'react'
import { useTranslation } from 'react-i18next'
import { ResizeButton, SidePanel, type PanelSize } from '@/ui/SidePanel'
import { FilePreview } from './FilePreview'
import type { PreviewTarget } from './preview'

export function PreviewPanel(props: { target: PreviewTarget; size: PanelSize; onClose: () => void }) {
  const { target, size, onClose } = props
  const { t } = useTranslation()
  const panel = useRef<HTMLElement>(null)
  useEffect(() => panel.current?.focus(), [target])
  return (
    <SidePanel ref={panel} label={t('artifacts.preview')} size={size} onClose={onClose}>
      <FilePreview key={target.fileId} target={target} onClose={onClose} sizeControl={<ResizeButton {...size} />} />
    </SidePanel>
  )
}
