import { TriangleAlert } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { formatBytes } from '@/lib/format'
import { useBackToTop } from '@/lib/hooks'
import { Dot } from '@/ui/Dot'
import { FileTree } from '@/ui/FileTree'
import { SearchBox } from '@/ui/SearchBox'
import { useDrafts } from './drafts'
import { NewFileButton } from './FileDialogs'
import { Meter } from './Meter'
import { DUTY, fileAt, MAX_FILES, MAX_PACK_BYTES, type Pack } from './packs'
import { useOpenFile } from './usePack'

export function FileList({ pack, selected, upload }: { pack: Pack; selected: string; upload: ReactNode }) {
  const { t } = useTranslation()
  const [query, setQuery] = useState('')
  const list = useBackToTop(query)
  const open = useOpenFile(pack)
  const drafts = useDrafts(pack.team_id).all
  // DUTY.md is offered before it exists, since it is the way in.
  const paths = new Set([
    ...(pack.can_edit ? [DUTY] : []),
    ...pack.files.map((file) => file.rel_path),
    ...drafts.keys(),
  ])
  const shown = [...paths].filter((path) => path.toLowerCase().includes(query.trim().toLowerCase()))
  const bytes = pack.files.reduce((sum, file) => sum + file.size_bytes, 0)

  function mark(path: string) {
    const file = fileAt(pack, path)
    if (drafts.has(path)) return <Dot label={t('knowledge.unsaved')} tone="warning" className="mr-[3px]" />
    if (!file) return <span className="text-xs font-normal">{t('knowledge.notWritten')}</span>
    if (file.references.every((reference) => fileAt(pack, reference))) return null
    return (
      <span role="img" aria-label={t('knowledge.hasDangling')} title={t('knowledge.hasDangling')}>
        <TriangleAlert className="size-3.5 text-warning" />
      </span>
    )
  }

  return (
    <nav aria-label={t('knowledge.files')} className="flex min-w-0 flex-1 flex-col">
      <div className="space-y-2 p-3 pb-2">
        {pack.can_edit && (
          <div className="flex gap-2 *:flex-1">
            <NewFileButton pack={pack} folder={selected.slice(0, selected.lastIndexOf('/') + 1)} />
            {upload}
          </div>
        )}
        <SearchBox label={t('knowledge.filter')} value={query} onChange={setQuery} />
      </div>
      <div ref={list} className="flex-1 overflow-y-auto px-3 pb-3">
        <FileTree paths={shown} selected={selected} first={DUTY} mark={mark} onSelect={(path) => void open(path)} />
        {shown.length === 0 && <p className="p-2 text-sm text-muted">{t('knowledge.noMatch')}</p>}
      </div>
      <div className="space-y-1 border-t px-4 py-2.5">
        <Meter label={t('knowledge.files')} value={pack.files.length} max={MAX_FILES} />
        <Meter label={t('knowledge.total')} value={bytes} max={MAX_PACK_BYTES} format={formatBytes} />
      </div>
    </nav>
  )
}
