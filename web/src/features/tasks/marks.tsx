/** The small parts that a task is shown with, wherever it appears. */
import { CircleAlert, CircleCheck, CircleDashed, CircleOff, CircleStop, CircleX, LoaderCircle } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { Task } from '@/api/types'
import { Elapsed } from '@/features/session/cards/Working'
import { classes } from '@/lib/classes'
import { formatDuration, formatNumber } from '@/lib/format'
import { Badge } from '@/ui/Badge'
import { TONES } from '@/ui/tones'
import { useTasks } from './context'
import { isLive, nameOf, waitingBelow } from './tasks'

const LOOKS = {
  initializing: { icon: CircleDashed, tone: 'accent' },
  running: { icon: LoaderCircle, tone: 'accent' },
  awaiting_input: { icon: CircleAlert, tone: 'danger' },
  awaiting_authorization: { icon: CircleAlert, tone: 'danger' },
  completed: { icon: CircleCheck, tone: 'success' },
  failed: { icon: CircleX, tone: 'danger' },
  interrupted: { icon: CircleStop, tone: 'warning' },
  killed: { icon: CircleOff, tone: 'neutral' },
} as const

/** The text beside it must say the same. */
export function StatusRing({ status }: Pick<Task, 'status'>) {
  const { icon: Icon, tone } = LOOKS[status]
  return <Icon className={classes(TONES[tone].text, tone === 'accent' && 'animate-spin')} />
}

export function StatusLabel({ status }: Pick<Task, 'status'>) {
  const { t } = useTranslation()
  return (
    <span className={classes('shrink-0 text-xs font-medium', TONES[LOOKS[status].tone].text)}>
      {t(`tasks.status.${status}`)}
    </span>
  )
}

export function KindBadge({ of }: { of: Pick<Task, 'kind' | 'remote_agent_id'> }) {
  const { t } = useTranslation()
  return <Badge>{t(`tasks.kind.${of.remote_agent_id ? 'a2a' : of.kind}`)}</Badge>
}

/** A background command is named by its code. */
export function Name({ of }: { of: Parameters<typeof nameOf>[0] }) {
  return of.kind === 'shell' ? <span className="font-mono text-xs">{nameOf(of)}</span> : nameOf(of)
}

/** How long it has run. Nothing if its end isn't known. */
export function Duration({ task }: { task: Task }) {
  const { i18n } = useTranslation()
  if (isLive(task)) return <Elapsed since={task.started_at} />
  return task.ended_at > 0 && <span>{formatDuration(task.ended_at - task.started_at, i18n.language)}</span>
}

/** The status and the time. Once it has ended, also a command's exit code, or what a subagent used. */
export function Figures({ task, className }: { task: Task; className?: string }) {
  const { t } = useTranslation()
  const waiting = waitingBelow(task, useTasks()).length
  return (
    <span className={classes('flex flex-wrap items-center gap-x-2.5 text-xs text-muted tabular-nums', className)}>
      <StatusLabel status={task.status} />
      {waiting > 0 && <span className="font-medium text-danger">{t('tasks.needYou', { count: waiting })}</span>}
      {task.exit_code !== null && <span>{t('tasks.exit', { code: task.exit_code })}</span>}
      {/* An A2A agent doesn't say what it used. */}
      {task.kind === 'agent' && !task.remote_agent_id && !isLive(task) && (
        <>
          <span>{t('tasks.toolCalls', { count: task.tool_calls })}</span>
          <span>{t('tasks.tokens', { amount: formatNumber(task.tokens) })}</span>
        </>
      )}
      <Duration task={task} />
    </span>
  )
}

/** Why it failed or was ended. */
export function Note({ of: { status, note }, className }: { of: Pick<Task, 'status' | 'note'>; className?: string }) {
  if (!note) return null
  return (
    <p className={classes('text-xs wrap-anywhere', status === 'failed' ? 'text-danger' : 'text-muted', className)}>
      {note}
    </p>
  )
}
