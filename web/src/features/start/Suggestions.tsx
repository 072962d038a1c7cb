import { BellOff, CalendarClock, ChartLine, Siren } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { toastWithAction } from '@/ui/Toasts'

const SUGGESTIONS = [
  { name: 'incident', Icon: Siren },
  { name: 'query', Icon: ChartLine },
  { name: 'noise', Icon: BellOff },
  { name: 'inspection', Icon: CalendarClock },
] as const

/** `fill` puts a text in the composer, and gives the one that was there. */
export function Suggestions({ fill }: { fill: (text: string) => string }) {
  const { t } = useTranslation()
  const prompts = SUGGESTIONS.map(({ name }): string => t(`start.suggestions.${name}.prompt`))

  function choose(prompt: string) {
    const replaced = fill(prompt)
    if (!replaced.trim() || prompts.includes(replaced)) return
    toastWithAction(t('start.textReplaced'), t('common.undo'), () => fill(replaced))
  }

  return (
    <div role="group" aria-label={t('start.suggestionsLabel')} className="grid auto-rows-fr grid-cols-2 gap-2">
      {SUGGESTIONS.map(({ name, Icon }) => (
        <button
          key={name}
          type="button"
          className="flex items-center gap-2.5 rounded-xl border px-3 py-2.5 text-left text-sm transition-colors hover:bg-hover sm:gap-3"
          onClick={() => choose(t(`start.suggestions.${name}.prompt`))}
        >
          <Icon className="text-accent" />
          <span>
            <span className="block font-medium">{t(`start.suggestions.${name}.title`)}</span>
            <span className="block text-xs text-muted max-sm:hidden">{t(`start.suggestions.${name}.text`)}</span>
          </span>
        </button>
      ))}
    </div>
  )
}
