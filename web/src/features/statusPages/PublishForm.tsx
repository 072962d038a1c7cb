import { Link, useNavigate } from '@tanstack/react-router'
import { useState, type KeyboardEvent } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { useDebounced } from '@/lib/hooks'
import { buttonClass } from '@/ui/Button'
import { SelectField } from '@/ui/Field'
import { Form, type FormValues } from '@/ui/Form'
import { Notice } from '@/ui/Notice'
import { toast } from '@/ui/Toasts'
import { useFieldProblems } from '@/ui/useFieldProblems'
import type { DraftResult } from './drafts'
import { DraftSummary } from './EventSummary'
import { ImpactField, MessageField, PlanFields, TitleField, type Impact, type Plan } from './fields'
import { closes, MENUS, refreshPages, STATUSES, toEvent, toPage } from './pages'
import type { EventType, Status, StatusEvent, StatusPage } from './pages'

const FIELDS = ['title', 'message', 'end_at_seconds'] as const

export interface Destination {
  page: StatusPage
  type: EventType
  /** Absent for a new one. */
  event?: StatusEvent
}

/** The page's components, and those of the event that have left it since. */
function choicesOf({ page, event }: Destination) {
  const earlier = event?.affected_components ?? []
  const names = new Map([...page.components, ...earlier].map((each) => [each.component_id, each.name]))
  const inEvent = new Set(earlier.map((each) => each.component_id))
  return [...names].map(([component_id, name]) => ({ component_id, name, inEvent: inEvent.has(component_id) }))
}

/** What is published can't be taken back, so it takes the button. */
function ignoreEnter(event: KeyboardEvent) {
  if (event.key === 'Enter' && (event.target as Element).matches('input, select')) event.preventDefault()
}

export function PublishForm({ from, ...destination }: Destination & { from?: DraftResult }) {
  const { t } = useTranslation()
  const navigate = useNavigate()
  const problems = useFieldProblems(FIELDS)
  const { page, type, event } = destination
  const draft = from?.draft
  const [title, setTitle] = useState(draft?.title ?? '')
  const [message, setMessage] = useState(draft?.message ?? '')
  // Until they are chosen, these follow the event, which someone else may update meanwhile.
  const [chosenStatus, setStatus] = useState(draft?.status)
  const [chosenImpact, setImpact] = useState(impactOf(draft))
  const [plan, setPlan] = useState<Plan>({
    start_at_seconds: draft?.start_at_seconds ?? 0,
    end_at_seconds: draft?.end_at_seconds ?? 0,
    auto_advance: true,
  })
  const settledMessage = useDebounced(message)

  const isPlan = type === 'maintenance' && !event
  const status = chosenStatus ?? event?.status ?? STATUSES[type][0]
  const impact = { ...impactOf(event), ...chosenImpact }
  const choices = choicesOf(destination)
  const affected_components = choices.flatMap(({ component_id, name }) => {
    const given = impact[component_id]
    return given ? [{ component_id, name, status: closes(status) ? ('operational' as const) : given }] : []
  })

  function send() {
    const fields = { page_id: page.page_id, message, affected_components, draft_id: from?.draft_id }
    if (event) return call('status-page/change/timeline/create', { ...fields, change_id: event.change_id, status })
    return call('status-page/change/create', { ...fields, type, title, ...(isPlan ? plan : { status }) })
  }

  async function publish(_: FormValues, form: HTMLFormElement) {
    const published = await send().catch((error) => problems.show(error, form))
    if (!published) return
    toast(t('statusPages.card.published'))
    await navigate({ ...toEvent(published), replace: true })
    await refreshPages()
  }

  const cancel = (
    <Link {...(event ? toEvent(event) : toPage(page.page_id, { menu: MENUS[type] }))} className={buttonClass()}>
      {t('common.cancel')}
    </Link>
  )
  const shown = { type, status, affected_components, ...plan, change_id: event?.change_id ?? '' }
  return (
    <Form submitLabel={t('statusPages.form.publish')} onSubmit={publish} actions={cancel}>
      <div className="grid items-start gap-x-8 gap-y-4 @3xl:grid-cols-2">
        <div role="presentation" className="min-w-0 space-y-4" onKeyDown={ignoreEnter}>
          {!event && problems.at('title', <TitleField value={title} onChange={setTitle} />)}
          {isPlan ? (
            problems.at('end_at_seconds', <PlanFields value={plan} onChange={setPlan} />)
          ) : (
            <SelectField<Status>
              label={t('statusPages.form.status')}
              hint={closes(status) ? t('statusPages.form.closes') : undefined}
              options={STATUSES[type].map((value) => ({ value, label: t(`statusPages.status.${value}`) }))}
              value={status}
              onChange={setStatus}
            />
          )}
          {event && !event.active && !closes(status) && <Notice tone="warning">{t('statusPages.form.reopens')}</Notice>}
          {problems.at('message', <MessageField value={message} onChange={setMessage} />)}
          {choices.length > 0 && !(event && closes(status)) && (
            <ImpactField
              type={type}
              components={choices}
              value={impact}
              onChange={(change) => setImpact({ ...chosenImpact, ...change })}
            />
          )}
        </div>
        <section aria-label={t('statusPages.form.preview')} className="top-4 min-w-0 space-y-1.5 @3xl:sticky">
          <p className="text-sm font-medium">{t('statusPages.form.preview')}</p>
          <div className="card p-4">
            <DraftSummary draft={{ ...shown, title: event?.title ?? title, message: settledMessage }} />
          </div>
          <p className="text-xs text-muted">
            {t(page.enabled ? 'statusPages.form.final' : 'statusPages.hidden', { page: page.name })}
          </p>
        </section>
      </div>
    </Form>
  )
}

function impactOf(source?: Pick<StatusEvent, 'affected_components'>): Impact {
  return Object.fromEntries(source?.affected_components.map((each) => [each.component_id, each.status]) ?? [])
}
