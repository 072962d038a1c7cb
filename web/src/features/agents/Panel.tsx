import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { Disclosure } from '@/ui/Disclosure'

/** Help that stays folded until it is wanted. */
export function Panel({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children: ReactNode }) {
  return (
    <section aria-label={title}>
      <Disclosure
        className="flex min-h-11 w-full items-center gap-2.5 rounded-xl px-4 py-2 text-sm font-medium -outline-offset-2"
        summary={
          <>
            <Icon className="text-muted" />
            <span className="flex-1">{title}</span>
          </>
        }
      >
        <div className="space-y-4 px-4 pb-4 text-sm wrap-anywhere">{children}</div>
      </Disclosure>
    </section>
  )
}
