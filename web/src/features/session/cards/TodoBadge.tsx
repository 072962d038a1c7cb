import { Circle, CircleCheck, CirclePause, CircleX, LoaderCircle } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import type { Todo } from '@/api/types'
import { classes } from '@/lib/classes'
import { Badge } from '@/ui/Badge'
import { Disclosure } from '@/ui/Disclosure'
import { Ring } from '../Ring'

const LOOKS = {
  pending: { icon: Circle, mark: 'text-muted', text: '' },
  in_progress: { icon: LoaderCircle, mark: 'animate-spin text-accent', text: 'font-medium' },
  paused: { icon: CirclePause, mark: 'text-warning', text: 'font-medium' },
  completed: { icon: CircleCheck, mark: 'text-success', text: 'text-muted' },
  cancelled: { icon: CircleX, mark: 'text-muted', text: 'text-muted line-through' },
}

const PRIORITY_TONES = { high: 'danger', medium: 'accent', low: 'neutral' } as const

/** `live` is whether the turn is still at work. If not, a step in progress waits for a new message. */
export function TodoBadge({ todos, live, latest }: { todos: Todo[]; live: boolean; latest: boolean }) {
  const { t } = useTranslation()
  const open = todos.filter(({ status }) => status === 'pending' || status === 'in_progress')
  const current = open.find(({ status }) => status === 'in_progress') ?? open[0]
  const paused = !live && current?.status === 'in_progress'
  return (
    <Disclosure
      className="my-1 flex min-h-7 max-w-full items-center gap-2 rounded-full border bg-raised pr-2 pl-2.5 text-sm shadow-card hover:bg-hover pointer-coarse:min-h-9"
      summary={
        <>
          <Ring share={1 - open.length / todos.length} className={current ? 'text-accent' : 'text-success'} />
          <span className="shrink-0 font-medium tabular-nums">
            {t('todos.step', { number: current ? todos.indexOf(current) + 1 : todos.length, total: todos.length })}
          </span>
          {current && <span className="truncate text-muted">{current.content}</span>}
          {paused && <Badge tone="warning">{t('todos.status.paused')}</Badge>}
        </>
      }
    >
      <div className="card mt-1.5 mb-2 space-y-2 px-3 py-2.5 text-sm">
        <ol aria-label={t('todos.list')} className="space-y-2">
          {todos.map((todo, index) => {
            const status = todo.status === 'in_progress' && !live ? 'paused' : todo.status
            const { icon: Icon, mark, text } = LOOKS[status]
            const label = t(`todos.status.${status}`)
            return (
              <li key={index} className="flex items-start gap-2.5">
                <span role="img" aria-label={label} title={label} className="mt-0.5">
                  <Icon className={mark} />
                </span>
                <span className={classes('min-w-0 flex-1 wrap-anywhere', text)}>{todo.content}</span>
                <Badge tone={PRIORITY_TONES[todo.priority]}>{t(`todos.priority.${todo.priority}`)}</Badge>
              </li>
            )
          })}
        </ol>
        {paused && latest && <p className="border-t pt-2 text-xs text-muted">{t('todos.pausedText')}</p>}
      </div>
    </Disclosure>
  )
}
