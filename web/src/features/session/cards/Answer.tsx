import { Link } from '@tanstack/react-router'
import { Cpu } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { useServerInfo } from '@/api/queries'
import { Badge } from '@/ui/Badge'
import { CopyButton } from '@/ui/CopyButton'
import { Markdown } from '@/ui/markdown/Markdown'
import { Notice } from '@/ui/Notice'
import type { TextItem } from '../outline'

export function BuiltinLabel() {
  const { t } = useTranslation()
  const { has_model } = useServerInfo()
  return (
    <p className="flex flex-wrap items-center gap-x-2 gap-y-1 text-sm text-muted">
      <Badge tone="accent">
        <Cpu />
        {t('session.builtin')}
      </Badge>
      {t('session.builtinText')}
      <Link to="/settings/models" className="link">
        {t(has_model ? 'models.review' : 'models.addLink')}
      </Link>
    </p>
  )
}

export function Answer({ answer }: { answer: TextItem }) {
  const { t } = useTranslation()
  return (
    <section aria-label={t('session.answer')} className="space-y-1">
      <div className="text-[15px]">
        <Markdown text={answer.text} streaming={answer.streaming} />
      </div>
      {answer.cutOff && <Notice tone="warning">{t('session.cutOff')}</Notice>}
      {!answer.streaming && <CopyButton text={answer.text} label={t('session.copyAnswer')} className="-ml-2" />}
    </section>
  )
}
