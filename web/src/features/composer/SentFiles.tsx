import { useState } from 'react'
import type { FileInfo } from '@/api/types'
import { openPreview } from '@/features/artifacts/preview'
import { useSessionTools } from '@/features/session/context'
import { formatBytes } from '@/lib/format'
import { bundles, type Bundle } from './bundles'
import { FileChip } from './FileChip'

/** A sent message's attachments. A file opens in the preview panel, and a folder lists its files. */
export function SentFiles({ files }: { files: FileInfo[] }) {
  const shareToken = useSessionTools().address.share_token
  const [openName, setOpenName] = useState<string>()
  const all = bundles(files)
  const open = all.find(({ name, isFolder }) => isFolder && name === openName)

  function preview({ object_key, filename }: FileInfo) {
    openPreview({
      fileId: object_key.slice(object_key.lastIndexOf('/') + 1),
      name: filename,
      shareToken,
      readOnly: true,
    })
  }

  function choose(bundle: Bundle<FileInfo>) {
    if (bundle.isFolder) setOpenName(bundle === open ? undefined : bundle.name)
    else bundle.items.forEach(preview)
  }

  if (all.length === 0) return null
  return (
    <div className="flex max-w-full flex-col items-end gap-1.5">
      <ul className="flex max-w-full flex-wrap justify-end gap-1.5">
        {all.map((bundle, index) => (
          <FileChip
            key={index}
            name={bundle.name}
            size={bundle.size}
            count={bundle.isFolder ? bundle.items.length : undefined}
            open={bundle.isFolder ? bundle === open : undefined}
            onClick={() => choose(bundle)}
          />
        ))}
      </ul>
      {open && (
        <ul
          aria-label={open.name}
          className="max-h-60 max-w-full overflow-y-auto rounded-lg border bg-raised p-1 text-xs"
        >
          {open.items
            .toSorted((one, other) => one.filename.localeCompare(other.filename))
            .map((file) => (
              <li key={file.filename}>
                <button
                  type="button"
                  onClick={() => preview(file)}
                  className="flex w-full justify-between gap-4 rounded-md px-1.5 py-1 text-left hover:bg-hover pointer-coarse:py-2.5"
                >
                  <span className="wrap-anywhere">{file.filename.slice(open.name.length + 1)}</span>
                  <span className="shrink-0 text-muted">{formatBytes(file.size)}</span>
                </button>
              </li>
            ))}
        </ul>
      )}
    </div>
  )
}
