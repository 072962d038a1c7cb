import { useQuery } from '@tanstack/react-query'
import { Download, X } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { formatBytes } from '@/lib/format'
import { IconButton } from '@/ui/Button'
import { CopyButton } from '@/ui/CopyButton'
import { Segmented } from '@/ui/Segmented'
import { ErrorState, Skeleton } from '@/ui/States'
import { download, signedQuery, textQuery } from './files'
import { FileView } from './FileView'
import type { PreviewTarget } from './preview'
import { PublishButton } from './PublishButton'

const VIEWS = ['rendered', 'source'] as const

/** One file, with what can be done to it. `sizeControl` goes beside Close. */
export function FilePreview(props: { target: PreviewTarget; sizeControl: ReactNode; onClose: () => void }) {
  const { target, sizeControl, onClose } = props
  const { t } = useTranslation()
  const [view, setView] = useState<(typeof VIEWS)[number]>('rendered')
  const { data: file, error, refetch } = useQuery(signedQuery(target))
  const mayBeText = file !== undefined && file.kind !== 'image' && file.kind !== 'pdf'
  const text = useQuery({ ...textQuery(target), enabled: mayBeText }).data
  const hasViews = file?.kind === 'html' || file?.kind === 'markdown'
  const canPublish = file !== undefined && file.publication !== 'unavailable' && !target.readOnly
  const retry = () => void refetch()
  return (
    <>
      <div className="flex h-13 shrink-0 items-center border-b pr-2 pl-4">
        <h2 title={target.name} className="truncate font-medium">
          {target.title ?? target.name}
        </h2>
        <span className="mr-auto shrink-0 px-2 text-xs text-muted">{file && formatBytes(file.size)}</span>
        {text?.is_text && !text.truncated && <CopyButton text={text.text} />}
        <IconButton label={t('artifacts.download')} onClick={() => download(target)}>
          <Download />
        </IconButton>
        {sizeControl}
        <IconButton label={t('common.close')} onClick={onClose}>
          <X />
        </IconButton>
      </div>
      {(hasViews || canPublish) && (
        <div className="flex shrink-0 items-center gap-2 border-b px-3 py-1.5">
          {hasViews && (
            <Segmented
              label={t('artifacts.view')}
              hideLabel
              options={VIEWS.map((value) => ({ value, label: t(`artifacts.${value}`) }))}
              value={view}
              onChange={setView}
            />
          )}
          <span className="flex-1" />
          {canPublish && <PublishButton fileId={target.fileId} publication={file.publication} />}
        </div>
      )}
      {/* oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it */}
      <div tabIndex={0} className="flex min-h-0 flex-1 flex-col overflow-y-auto -outline-offset-2!">
        {error ? (
          <ErrorState error={error} onRetry={retry} />
        ) : file ? (
          <FileView target={target} file={file} asSource={view === 'source'} onRetry={retry} />
        ) : (
          <Skeleton />
        )}
      </div>
    </>
  )
}
