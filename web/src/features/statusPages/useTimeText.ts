import { useTranslation } from 'react-i18next'
import { useMe } from '@/api/queries'
import { formatTime } from '@/lib/format'

/** Writes Unix milliseconds to the minute, in the member's zone. */
export function useTimeText(): (ms: number) => string {
  const { language } = useTranslation().i18n
  const { timezone } = useMe()
  return (ms) => `${formatTime(ms, 'date', language, timezone)} ${formatTime(ms, 'minute', language, timezone)}`
}
