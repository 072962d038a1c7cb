import { SearchX } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '@/ui/Button'
import { SearchBox } from '@/ui/SearchBox'
import { EmptyState } from '@/ui/States'
import type { useKeywords } from './queries'

interface Props {
  label: string
  keywords: ReturnType<typeof useKeywords>
  filters?: { controls: ReactNode; inUse: boolean; clear: () => void }
  lists: { total?: number; query: { isPlaceholderData: boolean } }[]
  /** For when there is nothing, and no filter is to blame. */
  empty: ReactNode
  children: ReactNode
}

export function Searchable({ label, keywords: { box, query }, filters, lists, empty, children }: Props) {
  const { t } = useTranslation()
  const none = lists.every((list) => list.total === 0)
  const filtered = box.value || query || filters?.inUse || lists.some((list) => list.query.isPlaceholderData)

  function clear() {
    box.onChange('')
    filters?.clear()
  }

  if (none && !filtered) return empty
  return (
    <>
      <div className="flex flex-wrap items-center gap-1">
        <div className="mr-1 w-full sm:w-64">
          <SearchBox label={label} {...box} />
        </div>
        {filters?.controls}
      </div>
      {none ? (
        <EmptyState icon={SearchX} title={t('incidents.noMatch')}>
          <Button onClick={clear}>{t('incidents.clearFilters')}</Button>
        </EmptyState>
      ) : (
        children
      )}
    </>
  )
}
