import { useMutation } from '@tanstack/react-query'
import { ArrowUp, Paperclip, Square, Upload } from 'lucide-react'
import { useRef, type ClipboardEvent, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { describeError } from '@/api/errors'
import { useServerInfo } from '@/api/queries'
import { formatBytes } from '@/lib/format'
import { IconButton } from '@/ui/Button'
import { GrowingTextarea } from '@/ui/GrowingTextarea'
import { Notice } from '@/ui/Notice'
import { toastError } from '@/ui/Toasts'
import { FileChip } from './FileChip'
import type { Refusal } from './limits'
import type { Outgoing } from './send'
import { useFileDrop } from './useFileDrop'
import { useMessageDraft } from './useMessageDraft'

interface Props {
  /** Names the unsent text, which outlives a reload. */
  draftKey: string
  placeholder: string
  rows?: number
  onSend: (outgoing: Outgoing) => Promise<void>
  onSent?: () => void
  /** Given while there is a turn to stop. */
  onStop?: () => Promise<unknown>
  /** Selectors beside the attach button. */
  children?: ReactNode
}

export function Composer({ draftKey, placeholder, rows = 1, onSend, onSent, onStop, children }: Props) {
  const { t } = useTranslation()
  const draft = useMessageDraft(draftKey, onSend, onSent)
  const dragging = useFileDrop(draft.attach)
  const picker = useRef<HTMLInputElement>(null)
  const stop = useMutation({ mutationFn: async () => onStop?.(), onError: toastError })

  function paste(event: ClipboardEvent) {
    const { files, types } = event.clipboardData
    // Spreadsheets and word processors copy a picture along with their text, and the text is what is meant.
    if (files.length === 0 || (types.includes('text/html') && types.includes('text/plain'))) return
    event.preventDefault()
    draft.attach([...files])
  }

  return (
    <div className="space-y-2">
      {draft.error && (
        <Notice tone="danger" title={t('composer.notSent')}>
          {describeError(draft.error)}
        </Notice>
      )}
      {draft.refused.length > 0 && <RefusedFiles refused={draft.refused} />}
      <form
        aria-label={t('composer.label')}
        className="relative rounded-2xl border border-edge bg-raised shadow-card has-[textarea:focus]:border-accent has-[textarea:focus]:ring-3 has-[textarea:focus]:ring-accent-soft"
        onSubmit={(event) => {
          event.preventDefault()
          draft.send()
        }}
      >
        {draft.files.length > 0 && (
          <ul className="flex flex-wrap gap-1.5 px-3 pt-3">
            {draft.files.map((file, index) => (
              <FileChip
                key={index}
                name={file.name}
                size={file.size}
                uploading={file === draft.uploading}
                onRemove={draft.sending ? undefined : () => draft.detach(file)}
              />
            ))}
          </ul>
        )}
        <GrowingTextarea
          focusOnMount
          rows={rows}
          aria-label={t('composer.message')}
          placeholder={placeholder}
          className="px-4 pt-3 pb-1 outline-none"
          value={draft.text}
          onChange={(event) => draft.setText(event.target.value)}
          onPaste={paste}
        />
        <div className="flex items-center gap-1 p-2 pt-1">
          <input
            ref={picker}
            type="file"
            multiple
            hidden
            onChange={({ target }) => {
              draft.attach([...(target.files ?? [])])
              // Or choosing the same file again would change nothing.
              target.value = ''
            }}
          />
          <IconButton label={t('composer.attach')} onClick={() => picker.current?.click()}>
            <Paperclip />
          </IconButton>
          {children}
          <div className="ml-auto flex gap-1.5">
            {onStop && (
              <IconButton
                label={t('composer.stop')}
                variant="secondary"
                busy={stop.isPending}
                onClick={() => stop.mutate()}
              >
                <Square className="size-3 fill-current" />
              </IconButton>
            )}
            {!(onStop && draft.blank) && (
              <IconButton
                type="submit"
                label={t('composer.send')}
                variant="primary"
                disabled={draft.blank}
                busy={draft.sending}
              >
                <ArrowUp />
              </IconButton>
            )}
          </div>
        </div>
        {dragging && (
          <p className="pointer-events-none absolute -inset-px flex items-center justify-center gap-2 rounded-2xl border-2 border-dashed border-accent bg-raised font-medium text-accent">
            <Upload />
            {t('composer.drop')}
          </p>
        )}
      </form>
    </div>
  )
}

function RefusedFiles({ refused }: { refused: Refusal[] }) {
  const { t } = useTranslation()
  const server = useServerInfo()
  const limits = {
    fileLimit: formatBytes(server.max_file_bytes),
    messageLimit: formatBytes(server.max_message_bytes),
    maxFiles: server.max_files,
  }
  return (
    <Notice tone="warning" title={t('composer.skipped', { count: refused.length })}>
      <ul className="max-h-28 overflow-y-auto">
        {refused.map(({ name, reason }, index) => (
          <li key={index}>{t(`composer.refused.${reason}`, { name, ...limits })}</li>
        ))}
      </ul>
    </Notice>
  )
}
