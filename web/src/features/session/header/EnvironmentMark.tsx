import { Popover } from '@base-ui/react/popover'
import { Box, Server, ShieldCheck } from 'lucide-react'
import { useRef } from 'react'
import { useTranslation } from 'react-i18next'
import type { SessionInfo } from '@/api/types'
import { classes } from '@/lib/classes'
import { Badge } from '@/ui/Badge'
import { ApprovedPatterns } from '../approvals/ApprovedPatterns'
import type { Bound } from '../environment/places'

/** Where the session runs, and what may run there without asking again. */
export function EnvironmentMark({ info, bound }: { info: SessionInfo; bound: Bound }) {
  const { t } = useTranslation()
  const popup = useRef<HTMLDivElement>(null)
  const { id, kind, status } = bound
  const name = id ? bound.name : t('environment.sandbox')
  const count = info.approved_patterns.length
  const down = status !== 'online'
  const Icon = kind === 'byoc' ? Server : Box
  return (
    <Popover.Root>
      <Popover.Trigger
        aria-label={[
          t('environment.runsIn', { name }),
          ...(down ? [t(`environment.status.${status}`)] : []),
          ...(count > 0 ? [t('approval.patternCount', { count })] : []),
        ].join(t('calls.separator'))}
        className={classes(
          'flex min-w-3 items-center gap-1 rounded-md hover:text-ink @3xl:py-1',
          down && 'text-warning',
        )}
      >
        <Icon className="size-3" />
        <span className={classes('max-w-40 truncate', !id && '@max-lg:hidden')}>{name}</span>
        {count > 0 && <ShieldCheck className="ml-0.5 size-3" />}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Positioner sideOffset={8}>
          <Popover.Popup
            ref={popup}
            initialFocus={popup}
            className="max-h-(--available-height) w-80 max-w-(--available-width) space-y-2 overflow-y-auto rounded-xl border bg-raised p-3 text-sm shadow-popup outline-none"
          >
            <div className="flex flex-wrap items-center gap-1.5">
              <Popover.Title className="mr-auto font-medium wrap-anywhere">{name}</Popover.Title>
              {id && <Badge>{t(`environment.kind.${kind}`)}</Badge>}
              {(down || kind === 'byoc') && (
                <Badge tone={down ? 'warning' : 'success'}>{t(`environment.status.${status}`)}</Badge>
              )}
            </div>
            <p className="text-xs text-muted">{t('environment.fixed')}</p>
            {count > 0 && <ApprovedPatterns info={info} onForget={() => popup.current?.focus()} />}
          </Popover.Popup>
        </Popover.Positioner>
      </Popover.Portal>
    </Popover.Root>
  )
}
