import { useId, useState, type ReactNode } from 'react'
import { flushSync } from 'react-dom'
import { describeError } from '@/api/errors'
import { problemsByField } from './fieldProblems'

/** Shows what the server refused under the field that it is about, until that field changes. */
export function useFieldProblems<Field extends string>(fields: readonly Field[]) {
  const id = useId()
  const [problems, setProblems] = useState<Partial<Record<Field, string>>>({})

  /** Throws an error again if it is about none of the fields. */
  function show(error: unknown, form: HTMLFormElement) {
    const found = problemsByField(describeError(error), fields)
    flushSync(() => setProblems(found ?? {}))
    if (!found) throw error
    const first = form.querySelector('[data-refused]')
    first?.querySelector<HTMLElement>('input, textarea, select')?.focus({ preventScroll: true })
    first?.lastElementChild?.scrollIntoView({ block: 'center' })
  }

  const clear = (field: Field) => setProblems({ ...problems, [field]: undefined })

  function at(field: Field, control: ReactNode) {
    const problem = problems[field]
    return (
      <div
        data-refused={problem && ''}
        role={problem && 'group'}
        aria-labelledby={problem && `${id}-${field}`}
        className="min-w-0 space-y-1.5 data-refused:[&>div>:is(input,textarea)]:border-danger"
        onChange={() => clear(field)}
      >
        {control}
        {problem && (
          <p id={`${id}-${field}`} role="alert" className="text-sm whitespace-pre-wrap text-danger wrap-anywhere">
            {problem}
          </p>
        )}
      </div>
    )
  }

  return { show, clear, at }
}
