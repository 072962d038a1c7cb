import { ChevronDown } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { describeError } from '@/api/errors'
import { useMe } from '@/api/queries'
import { useDebounced } from '@/lib/hooks'
import { SwitchField, TextArea, TextField } from '@/ui/Field'
import { Notice } from '@/ui/Notice'
import type { TimeWindow } from './EventSummary'
import { ComponentIcon } from './marks'
import { DroppedWarning, usePreview } from './Message'
import { COMPONENT_STATUSES, type ComponentStatus, type EventType } from './pages'
import { fromClock, toClock } from './times'

interface Control<Value> {
  value: Value
  onChange: (value: Value) => void
}

export function TitleField({ value, onChange }: Control<string>) {
  const { t } = useTranslation()
  return (
    <TextField
      label={t('statusPages.form.title')}
      required
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  )
}

export function MessageField({ value, onChange }: Control<string>) {
  const { t } = useTranslation()
  const { data, error } = usePreview(useDebounced(value))
  return (
    <div className="space-y-2">
      <TextArea
        label={t('statusPages.form.message')}
        hint={t('statusPages.form.messageHint')}
        required
        style={{ minHeight: '8rem', maxHeight: '60dvh' }}
        value={value}
        onChange={(event) => onChange(event.target.value)}
      />
      {error ? (
        <Notice tone="warning">{describeError(error)}</Notice>
      ) : (
        <DroppedWarning dropped={data?.dropped_markdown} />
      )}
    </div>
  )
}

export type Plan = TimeWindow & { auto_advance: boolean }

export function PlanFields({ value, onChange }: Control<Plan>) {
  const { t } = useTranslation()
  const { timezone } = useMe()
  return (
    <div className="space-y-3">
      <div className="grid grid-cols-[repeat(auto-fit,minmax(13rem,1fr))] gap-3">
        {(['start_at_seconds', 'end_at_seconds'] as const).map((name) => (
          <TextField
            key={name}
            label={t(`statusPages.form.${name}`)}
            hint={timezone}
            type="datetime-local"
            required
            min="2000-01-02T00:00"
            max="2199-12-30T00:00"
            // Not controlled: a time that is half typed has no seconds to be written from.
            defaultValue={toClock(value[name], timezone)}
            onChange={(event) => onChange({ ...value, [name]: fromClock(event.target.value, timezone) })}
          />
        ))}
      </div>
      <SwitchField
        label={t('statusPages.form.automatic')}
        hint={t('statusPages.form.automaticHint')}
        checked={value.auto_advance}
        onChange={(auto_advance) => onChange({ ...value, auto_advance })}
      />
    </div>
  )
}

/** By component. Blank for one that isn't affected. */
export type Impact = Record<string, ComponentStatus | '' | undefined>

/** `onChange` gets only what changed. */
export function ImpactField(
  props: Control<Impact> & { type: EventType; components: { component_id: string; name: string; inEvent: boolean }[] },
) {
  const { t } = useTranslation()
  const { value, onChange } = props
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 text-sm font-medium">{t('statusPages.affected')}</legend>
      <div className="max-h-80 divide-y overflow-y-auto rounded-lg border border-edge bg-raised">
        {props.components.map(({ component_id, name, inEvent }) => {
          const status = value[component_id]
          return (
            <div key={component_id} className="relative flex items-center gap-2 py-1 pr-1 pl-2.5">
              {status ? <ComponentIcon status={status} /> : <span className="size-4 shrink-0" />}
              <span className="min-w-0 flex-1 wrap-anywhere">{name}</span>
              <select
                aria-label={name}
                className="h-8 appearance-none rounded-md pr-7 pl-2 text-sm hover:bg-hover has-[[value='']:checked]:text-muted pointer-coarse:h-10"
                value={status ?? ''}
                onChange={(event) => onChange({ [component_id]: event.target.value as ComponentStatus })}
              >
                {!inEvent && <option value="">{t('statusPages.form.unaffected')}</option>}
                {COMPONENT_STATUSES[props.type].map((each) => (
                  <option key={each} value={each}>
                    {t(`statusPages.componentStatus.${each}`)}
                  </option>
                ))}
              </select>
              <ChevronDown className="pointer-events-none absolute right-2.5 text-muted" />
            </div>
          )
        })}
      </div>
    </fieldset>
  )
}
