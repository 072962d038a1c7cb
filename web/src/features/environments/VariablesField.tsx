import { Plus, X } from 'lucide-react'
import { useRef } from 'react'
import { flushSync } from 'react-dom'
import { useTranslation } from 'react-i18next'
import { classes } from '@/lib/classes'
import { Button, IconButton } from '@/ui/Button'
import { CODE_BOX, VERBATIM } from '@/ui/CodeField'
import { CheckRow } from '@/ui/Field'
import { draftOf, MASK, type VariableDraft } from './variables'

export function VariablesField(props: {
  value: VariableDraft[]
  onChange: (drafts: VariableDraft[]) => void
  readOnly: boolean
  /** Where in the catalogue its labels are. */
  wording?: 'templates' | 'mcp.env' | 'mcp.headers'
  /** There is then no choice. A value is legible until it is saved, since most are plain settings. */
  allSecret?: boolean
  /** What stands in for a saved secret. */
  savedAs?: string
}) {
  const { t } = useTranslation()
  const { value: drafts, onChange, readOnly, wording = 'templates', allSecret, savedAs = MASK } = props
  const lastName = useRef<HTMLInputElement>(null)
  const addButton = useRef<HTMLButtonElement>(null)

  const change = (index: number, changed: Partial<VariableDraft>) =>
    onChange(drafts.map((draft, at) => (at === index ? { ...draft, ...changed } : draft)))

  function add() {
    flushSync(() => onChange([...drafts, draftOf()]))
    lastName.current?.focus()
  }

  function remove(index: number) {
    onChange(drafts.toSpliced(index, 1))
    addButton.current?.focus()
  }

  return (
    <fieldset className="min-w-0 space-y-1.5">
      <legend className="text-sm font-medium">{t(`${wording}.variables`)}</legend>
      {drafts.map((draft, index) => (
        <fieldset
          key={draft.key}
          aria-label={t(`${wording}.variable`, { number: index + 1 })}
          className="grid min-w-0 grid-cols-[minmax(0,1fr)_auto] items-start gap-1.5 max-sm:pb-2 sm:grid-cols-[minmax(0,1fr)_minmax(0,1fr)_auto]"
        >
          <input
            ref={index === drafts.length - 1 ? lastName : undefined}
            aria-label={t(`${wording}.variableName`)}
            placeholder={t('common.name')}
            className={CODE_BOX}
            maxLength={128}
            value={draft.name}
            onChange={(event) => change(index, { name: event.target.value })}
            {...VERBATIM}
          />
          {/* An input would drop the line breaks of a pasted key or certificate. */}
          <textarea
            rows={1}
            aria-label={t('templates.value')}
            placeholder={draft.saved ? savedAs : t('templates.value')}
            className={classes(
              CODE_BOX,
              'resize-none max-sm:order-last max-sm:col-span-2',
              !allSecret && draft.secret && draft.value && '[-webkit-text-security:disc]',
            )}
            value={draft.value}
            onChange={(event) => change(index, { value: event.target.value })}
            {...VERBATIM}
          />
          <div className="flex min-h-9 items-center text-sm">
            {!allSecret && (
              <CheckRow checked={draft.secret} onChange={(event) => change(index, { secret: event.target.checked })}>
                {t('templates.secret')}
              </CheckRow>
            )}
            {!readOnly && (
              <IconButton label={t('common.remove')} onClick={() => remove(index)}>
                <X />
              </IconButton>
            )}
          </div>
        </fieldset>
      ))}
      {readOnly ? (
        drafts.length === 0 && <p className="text-sm text-muted">{t('templates.noVariables')}</p>
      ) : (
        <>
          <Button ref={addButton} onClick={add}>
            <Plus />
            {t(`${wording}.addVariable`)}
          </Button>
          <p className="text-xs text-muted">{t(`${wording}.variablesHint`)}</p>
        </>
      )}
    </fieldset>
  )
}
