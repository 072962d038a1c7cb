import { Box, Server } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { hasUnseen } from '@/lib/unseen'
import { Exact } from '@/ui/Exact'
import { Notice } from '@/ui/Notice'
import type { ApprovalItem } from '../outline'

/** What was asked for, where, and why it needs a person. */
export function Request({ item: { approval, background } }: { item: ApprovalItem }) {
  const { t } = useTranslation()
  const { command, environment_kind: kind, environment_name: name, concerns } = approval
  const Icon = kind === 'byoc' ? Server : Box
  return (
    <div className="space-y-2.5 text-sm">
      <p className="flex gap-2 font-medium wrap-anywhere">
        <Icon className="mt-0.5 text-muted" />
        <span>
          {t(`approval.where.${kind}`, { name })}
          {background && <span className="font-normal text-muted"> · {t('approval.background')}</span>}
        </span>
      </p>
      {/* It never scrolls, so that no part of it can lie out of sight when the buttons are reached. */}
      <figure aria-label={t('tasks.command')} className="overflow-hidden rounded-lg border bg-sunken px-3 py-2">
        <Exact text={command} className="block text-sm!" />
      </figure>
      {hasUnseen(command) && <Notice tone="warning">{t('approval.unseen')}</Notice>}
      <ul aria-label={t('approval.concerns')} className="ml-4 list-disc space-y-1 text-muted empty:hidden">
        {concerns.map(({ why, part, rule }, index) => (
          <li key={index}>
            {part !== command && <Part text={part} />} {t(`approval.why.${why}`)}
            {why === 'rule' && <Part text={rule} />}
          </li>
        ))}
      </ul>
    </div>
  )
}

export function Part({ text }: { text: string }) {
  return (
    <>
      {' '}
      <Exact text={text} className="mb-0.5 inline-block max-w-full rounded bg-hover px-1 align-top" />
    </>
  )
}
