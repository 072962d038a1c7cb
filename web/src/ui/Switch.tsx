import type { ComponentProps } from 'react'
import { classes } from '@/lib/classes'

type Props = Omit<ComponentProps<'button'>, 'onChange'> & { checked: boolean; onChange: (checked: boolean) => void }

/** The children are its label. */
export function Switch({ checked, onChange, className, children, ...props }: Props) {
  return (
    <button
      type="button"
      role="switch"
      aria-checked={checked}
      className={classes('group/switch flex items-center gap-2 rounded-lg text-left', className)}
      onClick={() => onChange(!checked)}
      {...props}
    >
      {children}
      <span className="h-4 w-7 shrink-0 rounded-full bg-muted/60 p-0.5 transition-colors forced-color-adjust-none group-disabled/switch:opacity-45 group-aria-checked/switch:bg-action">
        <span className="block size-3 rounded-full bg-on-action transition-transform group-aria-checked/switch:translate-x-3" />
      </span>
    </button>
  )
}
