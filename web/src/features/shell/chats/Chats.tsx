import { useTranslation } from 'react-i18next'
import { useMe } from '@/api/queries'
import { useBackToTop, useDebounced } from '@/lib/hooks'
import { tabStorage, useRemembered } from '@/lib/storage'
import { SearchBox } from '@/ui/SearchBox'
import { FilterButton } from './FilterButton'
import { useFilters } from './filters'
import { moveWithArrows } from './focus'
import { SessionList } from './SessionList'

const MAX_KEYWORD_CHARACTERS = 200

export function Chats() {
  const { t } = useTranslation()
  // Stored, so that the results are still there when a phone's drawer is opened again.
  const [typed, setTyped] = useRemembered(`search.${useMe().person_id}`, tabStorage)
  const keyword = useDebounced(typed.trim())
  const list = useBackToTop(JSON.stringify([useFilters().filters, keyword]))
  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- the keys come from its controls
    <nav aria-label={t('chats.title')} className="mt-3 flex min-h-48 flex-1 flex-col" onKeyDown={moveWithArrows}>
      <div className="px-2">
        <SearchBox label={t('chats.search')} maxLength={MAX_KEYWORD_CHARACTERS} value={typed} onChange={setTyped} />
        <div className="mt-1.5 flex items-center justify-between pl-2.5">
          <h2 className="text-xs font-medium text-muted">{t('chats.title')}</h2>
          <FilterButton />
        </div>
      </div>
      <div ref={list} className="relative min-h-0 flex-1 overflow-y-auto px-2 pb-2">
        <SessionList keyword={keyword} />
      </div>
    </nav>
  )
}
