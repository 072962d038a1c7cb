import { Popover } from '@base-ui/react/popover'
import { useTranslation } from 'react-i18next'
import type { SessionInfo } from '@/api/types'
import { Ring } from '../Ring'

/** Where the server begins to compact. */
const NEARLY_FULL = 0.8

/** A popover and not a tooltip, so that a tap opens it too. */
export function ContextUsage({ info }: { info: SessionInfo }) {
  const { t } = useTranslation()
  const { current_context_tokens: used, context_window: size, token_usage: usage } = info
  const share = Math.min(1, used / size)
  const percent = used > 0 && share < 0.01 ? '<1' : String(Math.round(share * 100))
  return (
    <Popover.Root>
      <Popover.Trigger
        openOnHover
        delay={150}
        className="flex shrink-0 items-center gap-1 rounded-md tabular-nums hover:text-ink @3xl:py-1"
      >
        <Ring share={share} className={share >= NEARLY_FULL ? 'text-warning' : 'text-accent'} />
        <span className="@max-lg:sr-only">{t('context.label')}</span> {percent}%
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Positioner sideOffset={8}>
          <Popover.Popup className="w-72 space-y-2 rounded-xl border bg-raised p-3 text-sm shadow-popup outline-none">
            <Popover.Title className="font-medium tabular-nums">{t('context.exact', { used, size })}</Popover.Title>
            <p className="text-xs text-muted">{t('context.text')}</p>
            <dl className="grid grid-cols-[auto_1fr] gap-x-3 gap-y-1 border-t pt-2 text-xs tabular-nums [&>dd]:text-right [&>dt]:text-muted">
              <dt>{t('session.model')}</dt>
              <dd className="wrap-anywhere">{info.model}</dd>
              <dt>{t('context.input')}</dt>
              <dd>{t('context.inputTokens', usage)}</dd>
              <dt>{t('context.output')}</dt>
              <dd>{t('context.outputTokens', usage)}</dd>
            </dl>
          </Popover.Popup>
        </Popover.Positioner>
      </Popover.Portal>
    </Popover.Root>
  )
}
