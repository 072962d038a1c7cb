import { Link } from '@tanstack/react-router'
import { TriangleAlert } from 'lucide-react'
import { useMemo } from 'react'
import { useTranslation } from 'react-i18next'
import { useDebounced } from '@/lib/hooks'
import { Markdown } from '@/ui/markdown/Markdown'
import { slotMark } from '@/ui/markdown/slots'
import { Notice } from '@/ui/Notice'
import { fileAt, type Pack } from './packs'
import { referencedPaths, referencesIn } from './references'

const SHOWN_DANGLING = 10
/** It may be a code block, which has no place for a link. */
const INDENTED = /^(?: {4}|\t)(?!\s*(?:[-*+]|\d+[.)]) )/

/** The text with a slot for each reference, and front matter as code, since it would read as a heading. */
function withSlots(source: string): { text: string; paths: string[] } {
  const text = source.normalize().replace(/^---\n([\w-]+:[^`]*?)\n---(?=\n|$)/, '```yaml\n$1\n```')
  const paths: string[] = []
  let [marked, done] = ['', 0]
  for (const { path, start, end } of referencesIn(text)) {
    if (INDENTED.test(text.slice(text.lastIndexOf('\n', start) + 1, start + 1))) continue
    marked += text.slice(done, start) + slotMark(paths.push(path) - 1)
    done = end
  }
  return { text: marked + text.slice(done), paths }
}

export function Preview({ pack, text }: { pack: Pack; text: string }) {
  const { t } = useTranslation()
  const marked = useMemo(() => withSlots(text), [text])
  const slots = marked.paths.map((path) => <ReferenceLink key={path} pack={pack} path={path} />)
  return (
    <div
      role="group"
      aria-label={t('knowledge.preview')}
      // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- a keyboard must be able to scroll it
      tabIndex={0}
      className="relative min-h-0 flex-1 overflow-y-auto px-5 py-4 -outline-offset-2 *:max-w-3xl"
    >
      <Markdown text={marked.text} slots={slots} />
    </div>
  )
}

function ReferenceLink({ pack, path }: { pack: Pack; path: string }) {
  const { t } = useTranslation()
  const target = { to: '/knowledge', search: { team: pack.team_id, file: path } } as const
  if (fileAt(pack, path)) {
    return (
      <Link {...target} className="link wrap-anywhere">
        @{path}
      </Link>
    )
  }
  return (
    <Link
      {...target}
      title={t('knowledge.noFile')}
      className="rounded-sm text-warning underline decoration-dashed underline-offset-2 wrap-anywhere"
    >
      <TriangleAlert className="mr-0.5 inline size-3.5 align-[-2px]" />@{path}
      <span className="sr-only"> ({t('knowledge.missing')})</span>
    </Link>
  )
}

export function DanglingReferences({ pack, text }: { pack: Pack; text: string }) {
  const { t } = useTranslation()
  const settled = useDebounced(text)
  const paths = useMemo(() => referencedPaths(settled), [settled]).filter((path) => !fileAt(pack, path))
  if (paths.length === 0) return null
  return (
    <Notice tone="warning">
      <span className="flex flex-wrap gap-x-3">
        {t('knowledge.dangling')}
        {paths.slice(0, SHOWN_DANGLING).map((file) => (
          <Link key={file} to="/knowledge" search={{ team: pack.team_id, file }} className="link">
            {file}
          </Link>
        ))}
        {paths.length > SHOWN_DANGLING && <span>{t('knowledge.more', { number: paths.length - SHOWN_DANGLING })}</span>}
      </span>
    </Notice>
  )
}
