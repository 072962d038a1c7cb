import { BellOff, ChartLine, NotebookPen, Siren } from 'lucide-react'
import { useTranslation } from 'react-i18next'

const SUGGESTIONS = [
  { name: 'incident', Icon: Siren },
  { name: 'query', Icon: ChartLine },
  { name: 'noise', Icon: BellOff },
  { name: 'postmortem', Icon: NotebookPen },
] as const

export function Suggestions({ onChoose }: { onChoose: (prompt: string) => void }) {
  const { t } = useTranslation()
  return (
    <div role="group" aria-label={t('start.suggestionsLabel')} className="grid auto-rows-fr grid-cols-2 gap-2">
      {SUGGESTIONS.map(({ name, Icon }) => (
        <button
          key={name}
          type="button"
          className="flex items-center gap-2.5 rounded-xl border px-3 py-2.5 text-left text-sm transition-colors hover:bg-hover sm:gap-3"
          onClick={() => onChoose(t(`start.suggestions.${name}.prompt`))}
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
