import { useNavigate } from '@tanstack/react-router'
import { Users } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { refresh } from '@/api/queries'
import type { SessionInfo } from '@/api/types'
import { formatNumber } from '@/lib/format'
import { ConfirmButton } from '@/ui/ConfirmButton'

export function SessionHeader({ info, title }: { info: SessionInfo; title: string }) {
  const { t } = useTranslation()
  const navigate = useNavigate()
  const usage = info.token_usage
  const tokens = usage.input_tokens + usage.output_tokens

  async function remove() {
    await call('session/delete', { session_id: info.session_id })
    await Promise.all([navigate({ to: '/' }), refresh('session/list')])
  }

  return (
    <>
      <div className="flex min-w-0 flex-1 flex-col lg:flex-row lg:items-center lg:justify-between lg:gap-6">
        <h1 className="truncate font-medium" title={title}>
          {title}
        </h1>
        <div className="flex items-center gap-3 text-xs text-muted empty:hidden lg:max-w-1/2 lg:shrink-0">
          {info.team_name && (
            <span className="flex min-w-0 items-center gap-1" title={t('composer.team')}>
              <Users className="size-3" />
              <span className="truncate">{info.team_name}</span>
            </span>
          )}
          {info.model && (
            <span className="truncate" title={t('session.model')}>
              {info.model}
            </span>
          )}
          {tokens > 0 && (
            <span className="shrink-0 tabular-nums" title={t('session.tokenDetail', usage)}>
              {t('session.tokens', { amount: formatNumber(tokens) })}
            </span>
          )}
        </div>
      </div>
      {info.can_manage && (
        <ConfirmButton
          label={t('common.delete')}
          question={t('session.deleteQuestion')}
          consequence={t('session.deleteConsequence', { name: title })}
          onConfirm={remove}
        />
      )}
    </>
  )
}
