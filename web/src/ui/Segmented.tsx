import { useId } from 'react'

/** A few radio buttons, drawn as one bar. */
export function Segmented<Value extends string>(props: {
  label: string
  hideLabel?: boolean
  options: readonly { value: Value; label: string }[]
  value: Value
  onChange: (value: Value) => void
}) {
  const name = useId()
  return (
    <fieldset className="min-w-0">
      <legend className={props.hideLabel ? 'sr-only' : 'mb-1.5 text-xs font-medium text-muted'}>{props.label}</legend>
      <div className="flex rounded-lg bg-hover p-0.5">
        {props.options.map(({ value, label }) => (
          <label
            key={value}
            className="relative flex h-7 flex-auto items-center justify-center rounded-md border border-transparent px-2 text-sm whitespace-nowrap text-muted outline-accent hover:text-ink has-checked:border-edge has-checked:bg-raised has-checked:text-ink has-focus-visible:outline-2 pointer-coarse:h-9"
          >
            <input
              type="radio"
              name={name}
              checked={value === props.value}
              onChange={() => props.onChange(value)}
              className="absolute inset-0 size-full cursor-pointer opacity-0"
            />
            {label}
          </label>
        ))}
      </div>
    </fieldset>
  )
}
