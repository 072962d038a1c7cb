import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { ReadOnlyDialog } from '@/features/scope/ReadOnlyDialog'
import { changedOnly } from '@/lib/changedOnly'
import { Button } from '@/ui/Button'
import { Dialog } from '@/ui/Dialog'
import { Form, type FormValues } from '@/ui/Form'
import { useFieldProblems } from '@/ui/useFieldProblems'
import { sourceDraft, sourceFields } from './draft'
import { FIELDS, SourceFields } from './SourceFields'
import { refreshSources, type Source } from './sources'

export function SourceDialog(props: { source?: Source; onSaved?: () => void; onClose: () => void }) {
  const { t } = useTranslation()
  const { source, onClose } = props
  const [initial] = useState(() => sourceDraft(source))
  const [draft, setDraft] = useState(initial)
  const problems = useFieldProblems(FIELDS)

  function submit() {
    const fields = sourceFields(draft)
    if (!source) return call('datasource/create', { type: draft.type, ...fields })
    // The URL goes even unchanged: an admin who saves it vouches for it, as their test did.
    const changed = { url: fields.url, ...changedOnly(fields, sourceFields(initial)) }
    return call('datasource/update', { datasource_id: source.datasource_id, ...changed })
  }

  async function save(_: FormValues, form: HTMLFormElement) {
    try {
      await submit()
    } catch (error) {
      return problems.show(error, form)
    }
    props.onSaved?.()
    await refreshSources()
    onClose()
  }

  const controls = (
    <SourceFields
      saved={source}
      draft={draft}
      onChange={(changed) => setDraft({ ...draft, ...changed })}
      problems={problems}
    />
  )
  if (source?.can_edit === false) {
    return (
      <ReadOnlyDialog resource={source} onClose={onClose}>
        {controls}
      </ReadOnlyDialog>
    )
  }
  const unscoped = draft.team_id === undefined
  return (
    <Dialog wide title={t(source ? 'dataSources.editTitle' : 'dataSources.addTitle')} onClose={onClose}>
      <Form
        submitLabel={t(source ? 'common.save' : 'common.create')}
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
    </Dialog>
  )
}
