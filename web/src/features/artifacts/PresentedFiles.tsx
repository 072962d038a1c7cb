import { useTranslation } from 'react-i18next'
import type { Schemas } from '@/api/types'
import { classes } from '@/lib/classes'
import { formatBytes } from '@/lib/format'
import { FileIcon } from './FileIcon'
import { openPreview, usePreview } from './preview'

/** The files that a call showed. Each opens in the preview panel. */
export function PresentedFiles(props: { files: Schemas['PresentedFile'][]; shareToken?: string; readOnly?: boolean }) {
  const { files, shareToken, readOnly } = props
  const { t } = useTranslation()
  const shown = usePreview()?.fileId
  return (
    <ul
      aria-label={t('artifacts.files')}
      className="grid grid-cols-[repeat(auto-fill,minmax(min(14rem,100%),1fr))] gap-2"
    >
      {files.map(({ file_id: fileId, name, size }) => (
        <li
          key={fileId}
          className={classes(
            'card relative flex items-center gap-2.5 p-2 transition-colors',
            shown === fileId ? 'border-accent' : 'hover:border-edge',
          )}
        >
          <FileIcon name={name} />
          <div className="min-w-0">
            <p className="truncate text-sm font-medium">{name}</p>
            <p className="text-xs text-muted">{formatBytes(size)}</p>
          </div>
          <button
            type="button"
            title={name}
            aria-label={t('artifacts.open', { name })}
            aria-current={shown === fileId}
            className="absolute -inset-px rounded-xl"
            onClick={() => openPreview({ fileId, name, shareToken, readOnly })}
          />
        </li>
      ))}
    </ul>
  )
}
