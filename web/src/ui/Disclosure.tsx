import { ChevronRight } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { classes } from '@/lib/classes'

interface ButtonProps {
  open: boolean
  onToggle: () => void
  className?: string
  children: ReactNode
}

/** The quiet one-line look of a step in the transcript. */
export const LINE = 'flex min-h-7 max-w-full items-center gap-2 rounded-md text-sm text-muted pointer-coarse:min-h-9'

export function DisclosureButton({ open, onToggle, className = `${LINE} hover:text-ink`, children }: ButtonProps) {
  return (
    <button type="button" aria-expanded={open} onClick={onToggle} className={classes('text-left', className)}>
      {children}
      <ChevronRight className={classes('size-3.5 text-muted transition-transform', open && 'rotate-90')} />
    </button>
  )
}

/** What is folded away isn't rendered, which keeps long sessions light. */
export function Disclosure(props: {
  summary: ReactNode
  defaultOpen?: boolean
  className?: string
  children: ReactNode
}) {
  const [open, setOpen] = useState(props.defaultOpen ?? false)
  return (
    <div>
      <DisclosureButton open={open} onToggle={() => setOpen(!open)} className={props.className}>
        {props.summary}
      </DisclosureButton>
      {open && props.children}
    </div>
  )
}
