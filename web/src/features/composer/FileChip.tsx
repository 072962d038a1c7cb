import { FileText, X } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { formatBytes } from '@/lib/format'
import { Spinner } from '@/ui/Spinner'

export function FileChip(props: { name: string; size: number; uploading?: boolean; onRemove?: () => void }) {
  const { t } = useTranslation()
  return (
    <li className="flex h-7 max-w-full items-center gap-1.5 rounded-lg border bg-raised px-2 text-xs pointer-coarse:h-9">
      {props.uploading ? (
        <Spinner label={t('composer.uploading')} className="size-3.5" />
      ) : (
        <FileText className="size-3.5 text-muted" />
      )}
      <span className="truncate" title={props.name}>
        {props.name}
      </span>
      <span className="shrink-0 text-muted">{formatBytes(props.size)}</span>
      {props.onRemove && (
        <button
          type="button"
          aria-label={t('composer.removeFile', { name: props.name })}
          onClick={props.onRemove}
          className="-mr-1.5 rounded-md p-1.5 text-muted hover:text-ink"
        >
          <X className="size-3" />
        </button>
      )}
    </li>
  )
}
