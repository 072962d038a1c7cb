import { useNavigate } from '@tanstack/react-router'
import { useState, type ChangeEvent } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { useServerInfo } from '@/api/queries'
import { ScopePicker } from '@/features/scope/ScopePicker'
import { useDefaultScope } from '@/features/scope/scopes'
import { changedOnly } from '@/lib/changedOnly'
import { currentLanguage, LANGUAGES } from '@/locales'
import { Button } from '@/ui/Button'
import { Dialog } from '@/ui/Dialog'
import { SelectField, TextArea, TextField } from '@/ui/Field'
import { Form, type FormValues } from '@/ui/Form'
import { useFieldProblems } from '@/ui/useFieldProblems'
import { blankComponent, ComponentsField, type ComponentRow } from './ComponentsField'
import { refreshPages, toPage, type StatusPage } from './pages'

const FIELDS = ['name', 'url_name', 'description', 'components'] as const

type Fields = Pick<StatusPage, 'name' | 'url_name' | 'description' | 'language' | 'team_id'> & {
  components: ComponentRow[]
}

function fieldsOf(page: StatusPage | undefined, defaultScope: number): Fields {
  return {
    name: page?.name ?? '',
    url_name: page?.url_name ?? '',
    description: page?.description ?? '',
    language: page?.language ?? currentLanguage(),
    team_id: page?.team_id ?? defaultScope,
    components: page?.components.map((each) => ({ ...each, key: each.component_id })) ?? [blankComponent()],
  }
}

function requestOf(fields: Fields) {
  const filled = fields.components.filter((row) => row.component_id || row.name.trim() || row.description)
  return {
    ...fields,
    components: filled.map(({ component_id, name, description }) => ({ component_id, name, description })),
  }
}

export function PageDialog({ page, onClose }: { page?: StatusPage; onClose: () => void }) {
  const { t } = useTranslation()
  const navigate = useNavigate()
  const { public_url } = useServerInfo()
  const defaultScope = useDefaultScope()
  const [initial] = useState(() => fieldsOf(page, defaultScope))
  const [fields, setFields] = useState(initial)
  const problems = useFieldProblems(FIELDS)
  const set = (change: Partial<Fields>) => setFields({ ...fields, ...change })
  const typed = (name: 'name' | 'url_name' | 'description') => ({
    value: fields[name],
    onChange: (event: ChangeEvent<{ value: string }>) => set({ [name]: event.target.value }),
  })

  async function save(_: FormValues, form: HTMLFormElement) {
    const request = requestOf(fields)
    const saving = page
      ? call('status-page/update', { page_id: page.page_id, ...changedOnly(request, requestOf(initial)) })
      : call('status-page/create', request)
    const saved = await saving.catch((error) => problems.show(error, form))
    if (!saved) return
    await refreshPages()
    onClose()
    if (!page) await navigate(toPage(saved.page_id))
  }

  const url = `${public_url}/status/${fields.url_name.trim().toLowerCase() || '…'}`
  const moves = page && fields.url_name !== initial.url_name
  return (
    <Dialog
      wide
      title={t(page ? 'statusPages.page.editTitle' : 'statusPages.add')}
      description={t('statusPages.page.text')}
      onClose={onClose}
    >
      <Form
        submitLabel={t(page ? 'common.save' : 'common.create')}
        onSubmit={save}
        actions={<Button onClick={onClose}>{t('common.cancel')}</Button>}
      >
        {problems.at('name', <TextField label={t('common.name')} required maxLength={100} {...typed('name')} />)}
        {problems.at(
          'url_name',
          <TextField
            label={t('statusPages.page.address')}
            hint={moves ? t('statusPages.page.moves', { url }) : url}
            placeholder={t('statusPages.page.fromName')}
            required={Boolean(page)}
            maxLength={60}
            autoCapitalize="none"
            {...typed('url_name')}
          />,
        )}
        {problems.at(
          'description',
          <TextArea label={t('statusPages.page.description')} maxLength={500} {...typed('description')} />,
        )}
        <div className="grid gap-4 sm:grid-cols-2">
          <SelectField
            label={t('profile.language')}
            hint={t('statusPages.page.languageHint')}
            options={LANGUAGES}
            value={fields.language}
            onChange={(language) => set({ language })}
          />
          <ScopePicker resource={page} value={fields.team_id} onChange={(team_id) => set({ team_id })} />
        </div>
        {problems.at(
          'components',
          <ComponentsField rows={fields.components} onChange={(components) => set({ components })} />,
        )}
      </Form>
    </Dialog>
  )
}
