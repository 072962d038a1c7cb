import { ChevronDown } from 'lucide-react'
import { useId, type ComponentProps, type ReactNode } from 'react'
import { Switch } from './Switch'

const CONTROL =
  'h-9 w-full min-w-0 rounded-lg border border-edge bg-raised px-2.5 focus-visible:-outline-offset-1 ' +
  'disabled:bg-sunken disabled:text-muted pointer-coarse:h-11'

interface Labels {
  label: string
  hint?: string
}

function Field({
  label,
  hint,
  badge,
  control,
}: Labels & { badge?: ReactNode; control: (ids: { id: string; 'aria-describedby'?: string }) => ReactNode }) {
  const id = useId()
  return (
    <div className="min-w-0 space-y-1.5">
      <div className="flex items-center gap-2">
        <label htmlFor={id} className="text-sm font-medium">
          {label}
        </label>
        {badge}
      </div>
      {control({ id, 'aria-describedby': hint && `${id}-hint` })}
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  )
}

export function TextField({ label, hint, ...props }: Labels & ComponentProps<'input'>) {
  return <Field label={label} hint={hint} control={(ids) => <input className={CONTROL} {...ids} {...props} />} />
}

/** For a sentence or two. */
export function TextArea({ label, hint, ...props }: Labels & ComponentProps<'textarea'>) {
  const className = `${CONTROL} block h-auto! max-h-40 min-h-15 field-sizing-content py-1.5 disabled:max-h-none disabled:resize-none`
  return <Field label={label} hint={hint} control={(ids) => <textarea className={className} {...ids} {...props} />} />
}

interface Choice<Value> {
  options: readonly { value: Value; label: string; disabled?: boolean; group?: string }[]
  value: Value
  onChange: (value: Value) => void
}

export function SelectField<Value extends string>(props: Labels & Choice<Value> & { badge?: ReactNode }) {
  const { label, hint, badge, options, value, onChange } = props
  const groups = [...new Set(options.flatMap(({ group }) => group ?? []))]
  const optionsOf = (group?: string) =>
    options
      .filter((option) => option.group === group)
      .map((option) => (
        <option key={option.value} value={option.value} disabled={option.disabled}>
          {option.label}
        </option>
      ))
  return (
    <Field
      label={label}
      hint={hint}
      badge={badge}
      control={(ids) => (
        <div className="relative">
          <select
            {...ids}
            className={`${CONTROL} appearance-none pr-8`}
            value={value}
            onChange={(event) => onChange(event.target.value as Value)}
          >
            {optionsOf()}
            {groups.map((group) => (
              <optgroup key={group} label={group}>
                {optionsOf(group)}
              </optgroup>
            ))}
          </select>
          <ChevronDown className="pointer-events-none absolute inset-y-0 right-2.5 my-auto text-muted" />
        </div>
      )}
    />
  )
}

/** `risky` makes the hint a warning while it is on. */
export function SwitchField(
  props: Required<Labels> & { risky?: boolean; checked: boolean; onChange: (checked: boolean) => void },
) {
  const { label, hint, risky, checked, onChange } = props
  const hintId = useId()
  return (
    <div>
      <Switch
        aria-describedby={hintId}
        className="min-h-7 w-full justify-between text-sm font-medium pointer-coarse:min-h-10"
        checked={checked}
        onChange={onChange}
      >
        {label}
      </Switch>
      <p id={hintId} className={risky && checked ? 'text-xs text-warning' : 'text-xs text-muted'}>
        {hint}
      </p>
    </div>
  )
}

export function CheckRow({ children, ...props }: ComponentProps<'input'>) {
  return (
    <label className="flex items-center gap-2.5 rounded-md px-2 py-1.5 hover:bg-hover pointer-coarse:py-2.5">
      <input type="checkbox" className="size-4 shrink-0 accent-action" {...props} />
      <span className="truncate">{children}</span>
    </label>
  )
}

/** The form's `ids(name)` gives the ones that are ticked. */
export function CheckList(props: {
  label: string
  name: string
  options: { id: number; label: string; detail?: string }[]
  ticked?: number[]
}) {
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 text-sm font-medium">{props.label}</legend>
      <div className="max-h-52 overflow-y-auto rounded-lg border border-edge p-1">
        {props.options.map(({ id, label, detail }) => (
          <CheckRow key={id} name={props.name} value={id} defaultChecked={props.ticked?.includes(id)}>
            {label} {detail && <span className="ml-1 text-sm text-muted">{detail}</span>}
          </CheckRow>
        ))}
      </div>
    </fieldset>
  )
}
