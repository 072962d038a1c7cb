import { Link } from '@tanstack/react-router'
import { useTranslation } from 'react-i18next'
import { Notice } from '@/ui/Notice'
import { useEvents } from './EventList'
import { toEvent, type EventType, type StatusPage } from './pages'
import { Review } from './Review'

export function NewEvent({ page, type, draftId }: { page: StatusPage; type: EventType; draftId?: string }) {
  const { t } = useTranslation()
  const { events } = useEvents({ page_id: page.page_id, type, active: true })
  return (
    <div className="space-y-4">
      <h2 className="text-lg font-semibold">{t(`statusPages.new.${type}`)}</h2>
      {events.length > 0 && (
        <Notice tone="warning" title={t('statusPages.review.active')}>
          {events.map((event) => (
            <p key={event.change_id}>
              <Link {...toEvent(event)} className="link">
                {event.title}
              </Link>
            </p>
          ))}
        </Notice>
      )}
      <Review page={page} type={type} draftId={draftId} />
    </div>
  )
}
