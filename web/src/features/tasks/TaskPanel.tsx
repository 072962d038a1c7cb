import { useMutation } from '@tanstack/react-query'
import { ArrowLeft, SearchX, Square, X } from 'lucide-react'
import { useCallback, useEffect, useRef } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import type { Task } from '@/api/types'
import { useSessionTools } from '@/features/session/context'
import { Button, IconButton } from '@/ui/Button'
import { ResizeButton, SidePanel, type PanelSize } from '@/ui/SidePanel'
import { EmptyState } from '@/ui/States'
import { toastError } from '@/ui/Toasts'
import { ChildSession } from './ChildSession'
import { useTasks } from './context'
import { Name } from './marks'
import { TASK_LIST, useShowPanel } from './panel'
import { ProcessDetail } from './ProcessDetail'
import { TaskList } from './TaskList'
import { isLive, nameOf, parentOf } from './tasks'

export function TaskPanel({ shown, size, hidden }: { shown: string; size: PanelSize; hidden: boolean }) {
  const { t } = useTranslation()
  const { canContinue } = useSessionTools()
  const tasks = useTasks()
  const show = useShowPanel()
  const panel = useRef<HTMLElement>(null)
  // Also for when the control that has the keyboard is about to go.
  const takeFocus = useCallback(() => panel.current?.focus(), [])
  useEffect(() => takeFocus(), [shown, takeFocus])

  const listing = shown === TASK_LIST
  const task = tasks.find(({ task_id, child_session_id }) => shown === task_id || shown === child_session_id)
  const parent = task && parentOf(task, tasks)
  const title = task ? nameOf(task) : t('tasks.title')
  return (
    <SidePanel
      ref={panel}
      label={t(listing ? 'tasks.title' : 'tasks.detail')}
      size={size}
      hidden={hidden}
      onClose={() => show('')}
    >
      <div className="flex h-13 shrink-0 items-center border-b px-2">
        {!listing && (
          <IconButton
            label={parent ? t('tasks.backTo', { name: nameOf(parent) }) : t('tasks.all')}
            onClick={() => show(parent?.task_id ?? TASK_LIST)}
          >
            <ArrowLeft />
          </IconButton>
        )}
        <h2 title={title} className="mr-auto truncate px-2 font-medium">
          {task ? <Name of={task} /> : title}
        </h2>
        {task && canContinue && isLive(task) && <StopButton key={task.task_id} task={task} onStop={takeFocus} />}
        <ResizeButton {...size} />
        <IconButton label={t('common.close')} onClick={() => show('')}>
          <X />
        </IconButton>
      </div>
      {listing ? (
        <TaskList onAnswered={takeFocus} />
      ) : !task ? (
        <EmptyState icon={SearchX} title={t('tasks.gone')} text={t('tasks.goneText')} />
      ) : task.kind === 'agent' ? (
        <ChildSession key={task.task_id} task={task} onAnswered={takeFocus} />
      ) : (
        <ProcessDetail key={task.task_id} task={task} />
      )}
    </SidePanel>
  )
}

function StopButton({ task: { task_id, kind, remote_agent_id }, onStop }: { task: Task; onStop: () => void }) {
  const { t } = useTranslation()
  const { session_id } = useSessionTools().address
  const stop = useMutation({
    mutationFn: () => call('session/task/stop', { session_id, task_id }),
    onMutate: onStop,
    onError: toastError,
  })
  // Also after the server has accepted it, until the task's frame removes the button.
  const busy = stop.isPending || stop.isSuccess
  return (
    <Button className="mr-1" busy={busy} onClick={() => stop.mutate()}>
      {!busy && <Square className="size-2.5 fill-current" />}
      {t(kind === 'agent' && !remote_agent_id ? 'tasks.stopSubagent' : 'tasks.stop')}
    </Button>
  )
}
