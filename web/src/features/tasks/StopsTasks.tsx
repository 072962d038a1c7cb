import { useTranslation } from 'react-i18next'
import type { Task } from '@/api/types'
import { Notice } from '@/ui/Notice'
import { isLive } from './tasks'

/** For a confirmation: warns if any of the tasks that will go is still live. */
export function StopsTasks({ tasks }: { tasks: Task[] }) {
  const { t } = useTranslation()
  const count = tasks.filter(isLive).length
  return count > 0 && <Notice tone="warning">{t('tasks.willStop', { count })}</Notice>
}
