import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { ReadOnlyDialog } from '@/features/scope/ReadOnlyDialog'
import { changedOnly } from '@/lib/changedOnly'
import { Button } from '@/ui/Button'
import { Dialog, FormDialog } from '@/ui/Dialog'
import { Form, type FormValues } from '@/ui/Form'
import { useFieldProblems } from '@/ui/useFieldProblems'
import { AgentFields, FIELDS } from './AgentFields'
import { refreshAgents, type Agent } from './agents'
import { agentDraft, agentFields, identitiesOf, type Template } from './draft'

export function AgentDialog(props: { agent?: Agent; template?: Template; onSaved?: () => void; onClose: () => void }) {
  const { t } = useTranslation()
  const { agent, onClose } = props
  const [initial] = useState(() => ({ ...agentDraft(agent), ...props.template }))
  const [draft, setDraft] = useState(initial)
  const [asking, setAsking] = useState<{ answer: (agreed: boolean) => void }>()
  const problems = useFieldProblems(FIELDS)

  function submit() {
    const fields = agentFields(draft)
    if (!agent) return call('a2a-agent/create', fields)
    // The URL goes even unchanged: an admin who saves it vouches for it, as their test did.
    const changed = { card_url: fields.card_url, ...changedOnly(fields, agentFields(initial)) }
    return call('a2a-agent/update', { agent_id: agent.agent_id, ...changed })
  }

  async function save(_: FormValues, form: HTMLFormElement) {
    if (identitiesOf(draft) === 'none') {
      const agreed = await new Promise<boolean>((answer) => setAsking({ answer }))
      setAsking(undefined)
      if (!agreed) return
    }
    try {
      await submit()
    } catch (error) {
      return problems.show(error, form)
    }
    props.onSaved?.()
    await refreshAgents()
    onClose()
  }

  const controls = (
    <AgentFields
      saved={agent}
      draft={draft}
      onChange={(changed) => setDraft({ ...draft, ...changed })}
      problems={problems}
    />
  )
  if (agent?.can_edit === false) {
    return (
      <ReadOnlyDialog resource={agent} onClose={onClose}>
        {controls}
      </ReadOnlyDialog>
    )
  }
  const unscoped = draft.team_id === undefined
  return (
    <Dialog wide title={t(agent ? 'agents.editTitle' : 'agents.addTitle')} onClose={onClose}>
      <Form
        submitLabel={t(agent ? 'common.save' : 'common.create')}
        disabled={unscoped}
        onSubmit={save}
        actions={
          <>
            {unscoped && <p className="mr-auto self-center text-sm text-muted">{t('scope.chooseFirst')}</p>}
            <Button onClick={onClose}>{t('common.cancel')}</Button>
          </>
        }
      >
        {controls}
      </Form>
      {asking && (
        <FormDialog
          title={t('agents.anonymous.question')}
          description={t('agents.anonymous.consequence')}
          submitLabel={t('agents.anonymous.save')}
          onSubmit={async () => asking.answer(true)}
          onClose={() => asking.answer(false)}
        />
      )}
    </Dialog>
  )
}
