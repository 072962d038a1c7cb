import { ListChecks } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { classes } from '@/lib/classes'
import { IconButton } from '@/ui/Button'
import { useTasks } from './context'
import { TASK_LIST, useShownPanel, useShowPanel } from './panel'
import { useTaskCount } from './TaskCount'
import { isLive, needsYou } from './tasks'

const LARGEST_COUNT = 9

export function TasksButton() {
  const { t } = useTranslation()
  const tasks = useTasks()
  const show = useShowPanel()
  const open = useShownPanel() === TASK_LIST
  const words = useTaskCount()
  const count = tasks.filter(isLive).length
  if (tasks.length === 0) return null
  return (
    <IconButton
      label={count > 0 ? t('tasks.button', { words }) : t('tasks.title')}
      aria-expanded={open}
      className="relative aria-expanded:bg-hover aria-expanded:text-ink"
      onClick={() => show(open ? '' : TASK_LIST)}
    >
      <ListChecks />
      {count > 0 && (
        <span
          className={classes(
            'absolute -top-0.5 -right-0.5 min-w-4 rounded-full px-1 text-[10px] leading-4 font-semibold text-on-action tabular-nums',
            tasks.some(needsYou) ? 'bg-destructive' : 'bg-action',
          )}
        >
          {count > LARGEST_COUNT ? `${LARGEST_COUNT}+` : count}
        </span>
      )}
    </IconButton>
  )
}
