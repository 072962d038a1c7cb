import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { ScopePicker } from '@/features/scope/ScopePicker'
import { useDefaultScope } from '@/features/scope/scopes'
import { FormDialog } from '@/ui/Dialog'
import type { FormValues } from '@/ui/Form'
import { refreshEnvironments, type Environment, type Issued } from './list'
import { NameField } from './NameField'

export function NewRunnerDialog(props: { onCreated: (runner: Issued) => void; onClose: () => void }) {
  const { t } = useTranslation()
  const [teamId, setTeamId] = useState(useDefaultScope())

  async function create({ text }: FormValues) {
    props.onCreated(await call('environment/create', { kind: 'byoc', name: text('name'), team_id: teamId }))
    void refreshEnvironments()
  }

  return (
    <FormDialog
      title={t('runners.create')}
      description={t('runners.createText')}
      submitLabel={t('common.create')}
      onSubmit={create}
      onClose={props.onClose}
    >
      <NameField hint={t('runners.nameHint')} />
      <ScopePicker value={teamId} onChange={setTeamId} />
    </FormDialog>
  )
}

export function RenameDialog({ runner, onClose }: { runner: Environment; onClose: () => void }) {
  const { t } = useTranslation()
  const { environment_id } = runner
  return (
    <FormDialog
      title={t('runners.rename')}
      submitLabel={t('common.save')}
      onSubmit={({ text }) =>
        call('environment/update', { environment_id, name: text('name') }).then(refreshEnvironments)
      }
      onClose={onClose}
    >
      <NameField defaultValue={runner.name} />
    </FormDialog>
  )
}

export function RotateDialog(props: { runner: Environment; onIssued: (runner: Issued) => void; onClose: () => void }) {
  const { t } = useTranslation()
  const { environment_id, name, has_token } = props.runner

  async function rotate() {
    props.onIssued(await call('environment/token/rotate', { environment_id }))
    void refreshEnvironments()
  }

  return (
    <FormDialog
      title={t('runners.rotateQuestion', { name })}
      description={t(has_token ? 'runners.rotateConsequence' : 'runners.issueConsequence')}
      submitLabel={t(has_token ? 'runners.rotate' : 'runners.issue')}
      variant={has_token ? 'danger' : 'primary'}
      onSubmit={rotate}
      onClose={props.onClose}
    />
  )
}

export function RevokeDialog({ runner, onClose }: { runner: Environment; onClose: () => void }) {
  const { t } = useTranslation()
  const { environment_id, name } = runner
  return (
    <FormDialog
      title={t('runners.revokeQuestion', { name })}
      description={t('runners.revokeConsequence')}
      submitLabel={t('runners.revoke')}
      variant="danger"
      onSubmit={() => call('environment/token/revoke', { environment_id }).then(refreshEnvironments)}
      onClose={onClose}
    />
  )
}
