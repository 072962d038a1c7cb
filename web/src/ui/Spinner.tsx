import { LoaderCircle } from 'lucide-react'
import { classes } from '@/lib/classes'

/** Give it a label unless the text beside it says the same. */
export function Spinner({ label, className }: { label?: string; className?: string }) {
  return (
    <LoaderCircle
      role={label && 'img'}
      aria-label={label}
      aria-hidden={!label}
      className={classes('animate-spin', className)}
    />
  )
}
