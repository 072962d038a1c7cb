import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { describeError } from '@/api/errors'
import { Button, type ButtonVariant } from './Button'
import { Notice } from './Notice'

export function valuesOf(form: HTMLFormElement) {
  const data = new FormData(form)
  return {
    text: (name: string) => String(data.get(name) ?? ''),
    number: (name: string) => Number(data.get(name)),
    ids: (name: string) => data.getAll(name).map(Number),
  }
}

export type FormValues = ReturnType<typeof valuesOf>

export interface FormProps {
  submitLabel: string
  variant?: ButtonVariant
  /** What it throws is shown in the form, which keeps what was typed. */
  onSubmit: (values: FormValues, form: HTMLFormElement) => Promise<unknown>
  /** Buttons before the one that submits. */
  actions?: ReactNode
  wideButton?: boolean
  disabled?: boolean
  children?: ReactNode
}

export function Form(props: FormProps) {
  const { submitLabel, variant = 'primary', onSubmit, actions, wideButton, disabled, children } = props
  const submit = useMutation({ mutationFn: (form: HTMLFormElement) => onSubmit(valuesOf(form), form) })
  return (
    <form
      className="space-y-4"
      onSubmit={(event) => {
        event.preventDefault()
        submit.mutate(event.currentTarget)
      }}
    >
      {children}
      {submit.isError && <Notice tone="danger">{describeError(submit.error)}</Notice>}
      <div className="flex flex-wrap justify-end gap-2 pt-1">
        {actions}
        <Button
          type="submit"
          variant={variant}
          disabled={disabled}
          busy={submit.isPending}
          className={wideButton ? 'min-h-9 w-full' : ''}
        >
          {submitLabel}
        </Button>
      </div>
    </form>
  )
}
