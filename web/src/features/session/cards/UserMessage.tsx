import type { FileInfo, PendingMessage } from '@/api/types'
import { FileChip } from '@/features/composer/FileChip'

export function filesOf(message: PendingMessage): FileInfo[] {
  return message.parts.flatMap((part) => part.file ?? [])
}

export function UserMessage({ text, files, author }: { text: string; files: FileInfo[]; author?: string }) {
  return (
    <div className="ml-auto flex max-w-[88%] flex-col items-end gap-1.5">
      {author && <p className="text-xs text-muted">{author}</p>}
      {text && (
        <p className="max-h-96 overflow-y-auto rounded-2xl bg-hover px-3.5 py-2 whitespace-pre-wrap wrap-anywhere">
          {text}
        </p>
      )}
      {files.length > 0 && (
        <ul className="flex max-w-full flex-wrap justify-end gap-1.5">
          {files.map((file, index) => (
            <FileChip key={index} name={file.filename} size={file.size} />
          ))}
        </ul>
      )}
    </div>
  )
}
