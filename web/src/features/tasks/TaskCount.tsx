import { ChevronRight } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { LINE } from '@/ui/Disclosure'
import { useTasks } from './context'
import { StatusRing } from './marks'
import { TASK_LIST, useShowPanel } from './panel'
import { isLive, needsYou } from './tasks'

/** Such as "3 tasks · 1 agent needs you". */
export function useTaskCount(): string {
  const { t } = useTranslation()
  const live = useTasks().filter(isLive)
  const waiting = live.filter(needsYou).length
  const total = t('tasks.count', { count: live.length })
  return waiting > 0 ? `${total} · ${t('tasks.needYou', { count: waiting })}` : total
}

/** The status row above the composer. Standing tasks alone don't make a session busy, so they don't keep it. */
export function TaskCount({ turnRunning }: { turnRunning: boolean }) {
  const { t } = useTranslation()
  const show = useShowPanel()
  const words = useTaskCount()
  const live = useTasks().filter(isLive)
  if (!live.some((task) => turnRunning || task.kind === 'agent')) return null
  const waiting = live.some(needsYou)
  const isRemote = live.some((task) => task.remote_agent_id)
  return (
    <button type="button" className={`${LINE} mt-1 hover:text-ink`} onClick={() => show(TASK_LIST)}>
      <StatusRing status={waiting ? 'awaiting_input' : 'running'} />
      <span className="truncate">
        {!turnRunning && !waiting && `${t(isRemote ? 'tasks.remote.waiting' : 'tasks.waiting')} · `}
        <span className={waiting ? 'font-medium text-danger' : undefined}>{words}</span>
      </span>
      <ChevronRight className="size-3.5" />
    </button>
  )
}
