import { Search, X } from 'lucide-react'
import { useRef, type ComponentProps } from 'react'
import { useTranslation } from 'react-i18next'
import { isComposing } from '@/lib/keys'

type Props = Omit<ComponentProps<'input'>, 'onChange' | 'onKeyDown' | 'className' | 'ref'> & {
  label: string
  value: string
  onChange: (value: string) => void
}

export function SearchBox({ label, value, onChange, ...props }: Props) {
  const { t } = useTranslation()
  const input = useRef<HTMLInputElement>(null)
  return (
    <div className="relative">
      <Search className="pointer-events-none absolute inset-y-0 left-2.5 my-auto text-muted" />
      <input
        ref={input}
        type="search"
        aria-label={label}
        placeholder={label}
        value={value}
        className="h-8 w-full rounded-lg border bg-raised pr-8 pl-8 text-sm focus-visible:-outline-offset-1 pointer-coarse:h-10 [&::-webkit-search-cancel-button]:hidden"
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Escape' || !value || isComposing(event.nativeEvent)) return
          // The first Escape clears, and only the second closes what the box is in.
          event.stopPropagation()
          onChange('')
        }}
        {...props}
      />
      {value && (
        <button
          type="button"
          aria-label={t('common.clear')}
          className="absolute inset-y-0 right-0 grid w-8 place-items-center rounded-lg text-muted -outline-offset-2 hover:text-ink"
          onClick={() => {
            onChange('')
            input.current?.focus()
          }}
        >
          <X className="size-3.5" />
        </button>
      )}
    </div>
  )
}
