import { ChevronRight, FileImage, FileText, Folder, X } from 'lucide-react'
import { useCallback } from 'react'
import { useTranslation } from 'react-i18next'
import { classes } from '@/lib/classes'
import { formatBytes } from '@/lib/format'
import { Spinner } from '@/ui/Spinner'
import { isImage } from './formats'

interface Props {
  name: string
  size: number
  /** How many files, if it is a folder. */
  count?: number
  /** Shown small if it is an image, since pasted ones all have the same name. */
  content?: Blob
  uploading?: boolean
  /** Given for a folder that can list its files. */
  open?: boolean
  onClick?: () => void
  onRemove?: () => void
}

const CONTENT = 'flex h-full min-w-0 items-center gap-1.5 rounded-lg px-2'

export function FileChip(props: Props) {
  const { t } = useTranslation()
  const { name, count } = props
  const content = (
    <>
      <ChipIcon {...props} />
      <span className="truncate" title={name}>
        {name}
      </span>
      <span className="shrink-0 text-muted">
        {count !== undefined && `${t('composer.fileCount', { count })} · `}
        {formatBytes(props.size)}
      </span>
    </>
  )
  return (
    <li className="flex h-7 max-w-full items-center rounded-lg border bg-raised text-xs pointer-coarse:h-9">
      {props.onClick ? (
        <button
          type="button"
          aria-expanded={props.open}
          onClick={props.onClick}
          className={`${CONTENT} hover:bg-hover`}
        >
          {content}
          {props.open !== undefined && (
            <ChevronRight className={classes('size-3 text-muted transition-transform', props.open && 'rotate-90')} />
          )}
        </button>
      ) : (
        <span className={CONTENT}>{content}</span>
      )}
      {props.onRemove && (
        <button
          type="button"
          aria-label={t('composer.removeFile', { name })}
          onClick={props.onRemove}
          className="-ml-1 rounded-md p-1.5 text-muted hover:text-ink pointer-coarse:p-2.5"
        >
          <X className="size-3" />
        </button>
      )}
    </li>
  )
}

function ChipIcon({ name, count, content, uploading }: Props) {
  const { t } = useTranslation()
  if (uploading) return <Spinner label={t('composer.uploading')} className="size-3.5" />
  if (count !== undefined) return <Folder className="size-3.5 text-muted" />
  if (!isImage(name)) return <FileText className="size-3.5 text-muted" />
  return content ? <Thumbnail content={content} /> : <FileImage className="size-3.5 text-muted" />
}

function Thumbnail({ content }: { content: Blob }) {
  const show = useCallback(
    (image: HTMLImageElement) => {
      const url = URL.createObjectURL(content)
      image.src = url
      return () => URL.revokeObjectURL(url)
    },
    [content],
  )
  return <img ref={show} alt="" className="-ml-1 h-5 w-7 shrink-0 rounded-sm border object-cover" />
}
