import { ChevronLeft, ChevronRight } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { IconButton } from '@/ui/Button'

export function pageAfterKey(key: string, page: number, count: number): number {
  if (key === 'ArrowLeft') return Math.max(0, page - 1)
  return key === 'ArrowRight' ? Math.min(count - 1, page + 1) : page
}

interface Props {
  /** What it pages through, as the catalogues name it. */
  of: 'questions' | 'citations'
  page: number
  count: number
  onChange: (page: number) => void
}

export function Pager({ of, page, count, onChange }: Props) {
  const { t } = useTranslation()
  if (count < 2) return null
  // Not `disabled`, which would drop the keyboard's focus at either end.
  function leadingTo(next: number) {
    const atEnd = next < 0 || next >= count
    return { 'aria-disabled': atEnd, className: 'aria-disabled:opacity-40', onClick: () => atEnd || onChange(next) }
  }
  return (
    <div className="flex shrink-0 items-center text-xs text-muted tabular-nums">
      <IconButton label={t(`${of}.previous`)} {...leadingTo(page - 1)}>
        <ChevronLeft />
      </IconButton>
      <span className="px-0.5">{t(`${of}.position`, { number: page + 1, count })}</span>
      <IconButton label={t(`${of}.next`)} {...leadingTo(page + 1)}>
        <ChevronRight />
      </IconButton>
    </div>
  )
}
