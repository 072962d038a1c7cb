import { useId, type ComponentProps } from 'react'
import { useTranslation } from 'react-i18next'
import { classes } from '@/lib/classes'

export const VERBATIM = { autoComplete: 'off', autoCapitalize: 'none', autoCorrect: 'off', spellCheck: false }

/** The look of a box for code. A disabled one shows all its text, since a keyboard can't scroll it. */
export const CODE_BOX =
  'block max-h-72 w-full min-w-0 field-sizing-content rounded-lg border border-edge bg-raised px-2.5 py-[7px] ' +
  'font-mono text-xs/5 focus-visible:-outline-offset-1 disabled:max-h-none disabled:resize-none disabled:bg-sunken ' +
  'pointer-coarse:text-[16px]/7'

type Props = ComponentProps<'textarea'> & { label: string; hint: string; example: string }

export function CodeField({ label, hint, example, ...props }: Props) {
  const { t } = useTranslation()
  const id = useId()
  return (
    <div className="min-w-0 space-y-1.5">
      <label htmlFor={id} className="block text-sm font-medium">
        {label}
      </label>
      <textarea
        id={id}
        rows={4}
        placeholder={`${t('settings.example')}\n${example}`}
        aria-describedby={`${id}-hint`}
        className={classes(CODE_BOX, 'placeholder:italic enabled:min-h-19 disabled:placeholder:text-transparent')}
        {...VERBATIM}
        {...props}
      />
      <p id={`${id}-hint`} className="text-xs text-muted wrap-anywhere">
        {hint}
      </p>
    </div>
  )
}
