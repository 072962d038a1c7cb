import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import type { Schemas } from '@/api/types'
import { Badge } from '@/ui/Badge'
import { Button } from '@/ui/Button'
import { Exact } from '@/ui/Exact'
import { CheckRow } from '@/ui/Field'
import { SearchBox } from '@/ui/SearchBox'
import { linesOf, wordsOf, type Draft } from './draft'

/** Few enough that Save stays within reach of a thumb and of the Tab key. */
const AT_FIRST = 8
const MORE = 50

/** A server's tools, with those that have a problem first. One that would ask for approval can be trusted. */
export function ToolList(props: {
  tools: Schemas['ToolInfo'][]
  draft: Draft
  onChange: (changed: Partial<Draft>) => void
  readOnly: boolean
}) {
  const { t } = useTranslation()
  const { tools, draft, onChange, readOnly } = props
  const [query, setQuery] = useState('')
  const [limit, setLimit] = useState(AT_FIRST)
  const trusted = wordsOf(draft.trusted_tools)
  const matching = tools
    .filter(({ name, description }) => `${name}\n${description}`.toLowerCase().includes(query.trim().toLowerCase()))
    .toSorted((one, other) => Number(Boolean(other.problem)) - Number(Boolean(one.problem)))

  function trust(name: string, wanted: boolean) {
    onChange({ trusted_tools: linesOf(wanted ? [...trusted, name] : trusted.filter((each) => each !== name)) })
  }

  return (
    <div className="space-y-2">
      {tools.length > AT_FIRST && (
        // It belongs to no form, so that Enter doesn't save the server.
        <SearchBox label={t('mcp.test.search')} form="none" value={query} onChange={setQuery} />
      )}
      <ul aria-label={t('mcp.test.tools')} className="divide-y rounded-lg border bg-raised empty:hidden">
        {matching.slice(0, limit).map(({ name, description, read_only, problem }, index) => {
          const asks = draft.approval === 'always' || (draft.approval === 'unless_read_only' && !read_only)
          return (
            <li key={`${index} ${name}`} className="flex items-center gap-2 py-2 pr-1 pl-3 text-sm">
              <div className="min-w-0 flex-1 space-y-0.5 pr-2">
                <p className="flex flex-wrap items-center gap-x-2">
                  <Exact text={name} className="font-medium" />
                  {read_only && <Badge tone="success">{t('mcp.test.readOnly')}</Badge>}
                </p>
                {description !== name && <p className="line-clamp-2 text-xs text-muted wrap-anywhere">{description}</p>}
                {problem && <p className="text-xs text-danger wrap-anywhere">{t('mcp.test.problem', { problem })}</p>}
              </div>
              {asks && !problem && (
                <CheckRow
                  aria-label={t('mcp.test.trustNamed', { name })}
                  disabled={readOnly}
                  checked={trusted.includes(name)}
                  onChange={({ target }) => trust(name, target.checked)}
                >
                  {t('mcp.test.trust')}
                </CheckRow>
              )}
            </li>
          )
        })}
      </ul>
      {tools.length > AT_FIRST && (
        <div className="flex min-h-8 items-center justify-between gap-2">
          <p role="status" className="text-xs text-muted">
            {t('mcp.test.shown', { shown: Math.min(limit, matching.length), total: matching.length })}
          </p>
          {matching.length > limit && (
            <Button variant="ghost" onClick={() => setLimit(limit + MORE)}>
              {t('common.showMore')}
            </Button>
          )}
        </div>
      )}
    </div>
  )
}
