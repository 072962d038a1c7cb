import { useTranslation } from 'react-i18next'
import { formatBytes } from '@/lib/format'
import { CodeField } from '@/ui/CodeField'
import { MAX_KB, MAX_SUMMARY, measure } from './instructions'

export function InstructionsField({ value, onChange }: { value: string; onChange: (value: string) => void }) {
  const { t } = useTranslation()
  const { bytes, characters, problem } = measure(value)
  return (
    <>
      <CodeField
        label={t('agents.instructions')}
        hint={t('agents.instructionsHint')}
        example={t('agents.instructionsExample')}
        required
        value={value}
        onChange={({ target }) => onChange(target.value)}
      />
      <div className="flex flex-wrap gap-x-3 text-xs">
        <p className="text-muted tabular-nums">
          {t('agents.limits', { characters, most: MAX_SUMMARY, size: formatBytes(bytes), largest: MAX_KB })}
        </p>
        <p aria-live="polite" className="font-medium text-warning">
          {problem && t(`agents.problems.${problem}`)}
        </p>
      </div>
    </>
  )
}
