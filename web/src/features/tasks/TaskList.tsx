import { ListChecks } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { Task } from '@/api/types'
import { EmptyState } from '@/ui/States'
import { useTasks } from './context'
import { gistOf } from './gist'
import { Figures, KindBadge, Name, StatusRing } from './marks'
import { useShowPanel } from './panel'
import { TaskRequest } from './TaskRequest'
import { inGroups, nameOf, parentOf } from './tasks'

const GROUPS = ['needsYou', 'running', 'finished'] as const

export function TaskList({ onAnswered }: { onAnswered: () => void }) {
  const { t } = useTranslation()
  const tasks = useTasks()
  if (tasks.length === 0) return <EmptyState icon={ListChecks} title={t('tasks.none')} text={t('tasks.noneText')} />
  const groups = inGroups(tasks)
  return (
    <div className="min-h-0 flex-1 overflow-y-auto">
      <div className="mx-auto max-w-[52rem] space-y-4 px-2 py-4">
        {GROUPS.filter((name) => groups[name].length > 0).map((name) => (
          <div key={name}>
            <h3 className="px-2 pb-1 text-xs font-medium text-muted">
              {t(`tasks.group.${name}`)} <span className="pl-1 tabular-nums">{groups[name].length}</span>
            </h3>
            <ul aria-label={t(`tasks.group.${name}`)}>
              {groups[name].map((task) => (
                <Row key={task.task_id} task={task} parent={parentOf(task, tasks)} onAnswered={onAnswered} />
              ))}
            </ul>
          </div>
        ))}
      </div>
    </div>
  )
}

function Row({ task, parent, onAnswered }: { task: Task; parent?: Task; onAnswered: () => void }) {
  const { t } = useTranslation()
  const show = useShowPanel()
  const { question } = task
  const news = task.note || gistOf(task, task.activity || task.summary)
  return (
    <li>
      <button
        type="button"
        className="grid w-full grid-cols-[auto_minmax(0,1fr)] items-center gap-x-2.5 gap-y-0.5 rounded-lg p-2 text-left text-sm -outline-offset-2 hover:bg-hover"
        onClick={() => show(task.task_id)}
      >
        <StatusRing status={task.status} />
        <span className="flex items-center justify-between gap-2">
          <span className="truncate font-medium">
            <Name of={task} />
          </span>
          <KindBadge of={task} />
        </span>
        {news && !question && <span className="col-start-2 truncate text-muted">{news}</span>}
        <span className="col-start-2 flex flex-wrap gap-x-2.5 text-xs text-muted">
          <Figures task={task} />
          {parent && <span className="truncate">{t('tasks.startedBy', { name: nameOf(parent) })}</span>}
        </span>
      </button>
      {question && (
        <div className="px-2 sm:pl-8.5">
          <TaskRequest task={task} onAnswered={onAnswered} />
        </div>
      )}
    </li>
  )
}
