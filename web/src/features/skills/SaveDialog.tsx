import { useState, type ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { describeError } from '@/api/errors'
import { ScopePicker } from '@/features/scope/ScopePicker'
import { useDefaultScope, useEditableScopes } from '@/features/scope/scopes'
import { Button } from '@/ui/Button'
import { Dialog, FormDialog } from '@/ui/Dialog'
import { Form } from '@/ui/Form'
import { refreshSkills, type Skill } from './skills'

/** How the server refuses a name that the scope already has. */
const NAME_TAKEN = /^name: .*'(.+)'/

interface Props {
  title: string
  description: string
  submitLabel: string
  preferredScope?: number | null
  /** A new value clears the last attempt's error. */
  attempt?: string
  save: (destination: { team_id: number; replace: boolean }) => Promise<Skill>
  onSaved: (skill: Skill) => void
  onClose: () => void
  children?: ReactNode
}

/** Asks for a new skill's scope, and then whether to replace one of the same name. */
export function SaveDialog({ preferredScope, save, onSaved, onClose, ...props }: Props) {
  const { t } = useTranslation()
  const scopes = useEditableScopes()
  const defaultScope = useDefaultScope()
  const [chosenScope, setScope] = useState(preferredScope)
  const scope = scopes.find(({ value }) => value === chosenScope)
  const team_id = scope?.value ?? defaultScope
  const [taken, setTaken] = useState<string>()

  async function submit(replace: boolean) {
    const skill = await save({ team_id, replace })
    await refreshSkills()
    onSaved(skill)
    onClose()
  }

  function askIfTaken(error: unknown) {
    const name = NAME_TAKEN.exec(describeError(error))?.[1]
    if (!name) throw error
    setTaken(name)
  }

  if (taken) {
    return (
      <FormDialog
        title={t('skills.replaceQuestion', { name: taken })}
        description={t('skills.nameTaken', { scope: scopes.find(({ value }) => value === team_id)?.label })}
        submitLabel={t('skills.replace')}
        variant="danger"
        onSubmit={() => submit(true)}
        onClose={() => setTaken(undefined)}
      />
    )
  }
  return (
    <Dialog title={props.title} description={props.description} onClose={onClose}>
      <div className="space-y-4">
        {props.children}
        <Form
          key={props.attempt}
          submitLabel={props.submitLabel}
          actions={<Button onClick={onClose}>{t('common.cancel')}</Button>}
          onSubmit={() => submit(false).catch(askIfTaken)}
        >
          <ScopePicker value={team_id} onChange={setScope} />
        </Form>
      </div>
    </Dialog>
  )
}
