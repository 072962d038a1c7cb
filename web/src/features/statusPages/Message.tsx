import { keepPreviousData, useQuery } from '@tanstack/react-query'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { Markdown } from '@/ui/markdown/Markdown'
import { Notice } from '@/ui/Notice'
import type { Draft, StatusUpdate } from './pages'

/** The server renders a message, so that the console shows just what the public page will. */
export function usePreview(message: string) {
  return useQuery({
    queryKey: ['status-page/preview', message],
    queryFn: () => call('status-page/preview', { message }),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
  })
}

function Rendered({ html }: { html: string }) {
  return (
    <div
      className="markdown [&_.table]:block [&_.table]:overflow-x-auto [&_.table]:rounded-lg [&_.table]:border [&_a]:link"
      // oxlint-disable-next-line react/no-danger -- the server writes it from a short list of tags, and escapes all text
      dangerouslySetInnerHTML={{ __html: html }}
    />
  )
}

export function UnpublishedMessage({ message }: { message: string }) {
  const { data, error } = usePreview(message)
  if (error) return <Markdown text={message} />
  return data ? <Rendered html={data.html} /> : <div className="h-4 w-2/3 animate-pulse rounded bg-hover" />
}

export function PublishedMessage({ update }: { update: StatusUpdate }) {
  const { t } = useTranslation()
  if (!update.automatic) return <Rendered html={update.html} />
  return <p>{t(update.status === 'ongoing' ? 'statusPages.begun' : 'statusPages.ended')}</p>
}

export function DroppedWarning({ dropped = [] }: { dropped?: Draft['dropped_markdown'] }) {
  const { t } = useTranslation()
  if (dropped.length === 0) return null
  return (
    <Notice tone="warning" title={t('statusPages.dropped.title')}>
      {dropped.map((kind) => t(`statusPages.dropped.${kind}`)).join(' · ')}
    </Notice>
  )
}
