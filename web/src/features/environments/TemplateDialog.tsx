import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { ScopePicker } from '@/features/scope/ScopePicker'
import { useDefaultScope, useReadOnlyReason } from '@/features/scope/scopes'
import { changedOnly } from '@/lib/changedOnly'
import { Button } from '@/ui/Button'
import { CodeField } from '@/ui/CodeField'
import { Dialog } from '@/ui/Dialog'
import { SelectField } from '@/ui/Field'
import { Form, type FormValues } from '@/ui/Form'
import { useFieldProblems } from '@/ui/useFieldProblems'
import { refreshEnvironments, type Environment } from './list'
import { NameField } from './NameField'
import { draftOf, variablesOf } from './variables'
import { VariablesField } from './VariablesField'

const POLICIES: Environment['egress'][] = ['none', 'hosts', 'public']
const EXAMPLES = {
  hosts: 'pypi.org\n*.example.com\n10.0.0.5:9090',
  setup: 'git clone https://git.example.com/runbooks',
  rules: 'permission:\n  "curl * -X POST *": ask\n  "git push *": deny',
}

export function TemplateDialog(props: { template?: Environment; onSaved?: () => void; onClose: () => void }) {
  const { t } = useTranslation()
  const { template, onClose } = props
  const defaultScope = useDefaultScope()
  const problems = useFieldProblems(['name', 'hosts', 'variables', 'setup_script', 'rules'])
  const [teamId, setTeamId] = useState(template?.team_id ?? defaultScope)
  const [egress, setEgress] = useState(template?.egress ?? 'none')
  const [hosts, setHosts] = useState(template?.hosts.join('\n') ?? '')
  const [variables, setVariables] = useState(() => template?.variables.map((each) => draftOf(each)) ?? [])
  const readOnly = template?.can_edit === false
  const readOnlyReason = useReadOnlyReason(template)
  const publicOnly = template?.hosts.filter((host) => !template.private_hosts.includes(host)) ?? []

  async function save({ text }: FormValues, form: HTMLFormElement) {
    const fields = {
      name: text('name'),
      team_id: teamId,
      egress,
      hosts: egress === 'hosts' ? hosts.split(/[\s,]+/).filter(Boolean) : undefined,
      variables: variablesOf(variables),
      setup_script: text('setup'),
      rules: text('rules'),
    }
    try {
      await (template
        ? call('environment/update', { environment_id: template.environment_id, ...changedOnly(fields, template) })
        : call('environment/create', { kind: 'cloud', ...fields }))
    } catch (error) {
      return problems.show(error, form)
    }
    props.onSaved?.()
    await refreshEnvironments()
    onClose()
  }

  const controls = (
    <fieldset disabled={readOnly} className="min-w-0 space-y-4">
      {problems.at('name', <NameField defaultValue={template?.name} />)}
      <ScopePicker value={teamId} onChange={setTeamId} resource={template} />
      <SelectField
        label={t('templates.egress')}
        hint={t(`templates.policyHints.${egress}`)}
        options={POLICIES.map((value) => ({ value, label: t(`templates.policies.${value}`) }))}
        value={egress}
        onChange={setEgress}
      />
      {egress === 'hosts' &&
        problems.at(
          'hosts',
          <CodeField
            label={t('templates.hosts')}
            hint={
              publicOnly.length > 0
                ? t('templates.hostsHintPublicOnly', { hosts: publicOnly.join(', ') })
                : t('templates.hostsHint')
            }
            required
            example={EXAMPLES.hosts}
            value={hosts}
            onChange={(event) => setHosts(event.target.value)}
          />,
        )}
      {problems.at(
        'variables',
        <VariablesField
          value={variables}
          onChange={(drafts) => {
            setVariables(drafts)
            problems.clear('variables')
          }}
          readOnly={readOnly}
        />,
      )}
      {problems.at(
        'setup_script',
        <CodeField
          label={t('templates.setup')}
          hint={t('templates.setupHint')}
          name="setup"
          example={EXAMPLES.setup}
          defaultValue={template?.setup_script}
        />,
      )}
      {problems.at(
        'rules',
        <CodeField
          label={t('templates.rules')}
          hint={t('templates.rulesHint')}
          name="rules"
          example={EXAMPLES.rules}
          defaultValue={template?.rules}
        />,
      )}
    </fieldset>
  )

  if (readOnly) {
    return (
      <Dialog title={template.name} description={readOnlyReason} onClose={onClose}>
        {controls}
        <div className="mt-5 text-right">
          <Button onClick={onClose}>{t('common.close')}</Button>
        </div>
      </Dialog>
    )
  }
  return (
    <Dialog title={t(template ? 'templates.edit' : 'templates.create')} onClose={onClose}>
      <Form
        submitLabel={t(template ? 'common.save' : 'common.create')}
        onSubmit={save}
        actions={<Button onClick={onClose}>{t('common.cancel')}</Button>}
      >
        {controls}
      </Form>
    </Dialog>
  )
}
