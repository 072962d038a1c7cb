import { useState } from 'react'
import type { FileInfo } from '@/api/types'
import { formatBytes } from '@/lib/format'
import { bundles } from './bundles'
import { FileChip } from './FileChip'

/** A sent message's attachments. A folder opens to list its files. */
export function SentFiles({ files }: { files: FileInfo[] }) {
  const [openName, setOpenName] = useState<string>()
  const all = bundles(files)
  const open = all.find(({ name, isFolder }) => isFolder && name === openName)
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
            open={bundle === open}
            onToggle={bundle.isFolder ? () => setOpenName(bundle === open ? undefined : bundle.name) : undefined}
          />
        ))}
      </ul>
      {open && (
        <ul aria-label={open.name} className="max-w-full space-y-1 rounded-lg border bg-raised px-2.5 py-2 text-xs">
          {open.items
            .toSorted((one, other) => one.filename.localeCompare(other.filename))
            .map(({ filename, size }) => (
              <li key={filename} className="flex justify-between gap-4">
                <span className="wrap-anywhere">{filename.slice(open.name.length + 1)}</span>
                <span className="shrink-0 text-muted">{formatBytes(size)}</span>
              </li>
            ))}
        </ul>
      )}
    </div>
  )
}
