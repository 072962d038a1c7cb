import type { ComponentProps } from 'react'
import { classes } from '@/lib/classes'
import { Spinner } from './Spinner'

const VARIANTS = {
  primary: 'bg-action text-on-action shadow-card hover:brightness-110',
  secondary: 'border border-edge bg-raised shadow-card hover:bg-hover',
  ghost: 'text-muted hover:bg-hover hover:text-ink',
  danger: 'bg-destructive text-on-action hover:brightness-110',
}

const BASE =
  'inline-flex shrink-0 items-center justify-center gap-1.5 rounded-lg text-sm font-medium whitespace-nowrap ' +
  'transition-colors disabled:pointer-events-none disabled:opacity-45'

export type ButtonVariant = keyof typeof VARIANTS

export function buttonClass(variant: ButtonVariant = 'secondary'): string {
  return classes(BASE, VARIANTS[variant], 'h-8 px-3 pointer-coarse:h-10')
}

type Props = ComponentProps<'button'> & { variant?: ButtonVariant; busy?: boolean }

/** A busy button ignores clicks but, unlike a disabled one, keeps the keyboard's focus. */
function whileBusy(busy: boolean | undefined): ComponentProps<'button'> {
  return busy ? { 'aria-disabled': true, onClick: (event) => event.preventDefault() } : {}
}

export function Button({ variant, busy, className, children, ...props }: Props) {
  return (
    <button type="button" className={classes(buttonClass(variant), className)} {...props} {...whileBusy(busy)}>
      {busy && <Spinner />}
      {children}
    </button>
  )
}

export function IconButton({
  label,
  variant = 'ghost',
  busy,
  className,
  children,
  ...props
}: Props & { label: string }) {
  return (
    <button
      type="button"
      aria-label={label}
      title={label}
      className={classes(BASE, VARIANTS[variant], 'size-8 pointer-coarse:size-10', className)}
      {...props}
      {...whileBusy(busy)}
    >
      {busy ? <Spinner /> : children}
    </button>
  )
}
