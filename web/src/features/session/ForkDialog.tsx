import { useNavigate } from '@tanstack/react-router'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { refresh, useMe } from '@/api/queries'
import type { SessionInfo } from '@/api/types'
import { FormDialog } from '@/ui/Dialog'
import { SelectField } from '@/ui/Field'
import { Notice } from '@/ui/Notice'
import { rememberAddress, type SessionAddress } from './address'
import { ForkEnvironment, useForkEnvironment } from './environment/ForkEnvironment'
import { fieldsOf } from './environment/places'

const PERSONAL = '0'

interface Props {
  address: SessionAddress
  info: SessionInfo
  /** Blank is the latest turn that completed. */
  invocationId: string
  running: boolean
  onClose: () => void
}

/** It suggests the source's scope and environment, where this member can still use them. */
export function ForkDialog({ address, info, invocationId, running, onClose }: Props) {
  const { t } = useTranslation()
  const navigate = useNavigate()
  const { teams } = useMe()
  const inTeam = teams.some((team) => team.team_id === info.team_id)
  const [scope, setScope] = useState(inTeam ? String(info.team_id) : PERSONAL)
  const environment = useForkEnvironment(info.bound_environment, Number(scope))

  async function fork() {
    const { session_id: sessionId } = await call('session/fork', {
      ...address,
      invocation_id: invocationId,
      team_id: Number(scope),
      ...fieldsOf(environment.choice),
    })
    rememberAddress(address)
    await Promise.all([navigate({ to: '/sessions/$sessionId', params: { sessionId } }), refresh('session/list')])
  }

  return (
    <FormDialog
      title={t('fork.title')}
      description={t('fork.text')}
      submitLabel={t('session.confirm')}
      onSubmit={fork}
      onClose={onClose}
    >
      <SelectField
        label={t('fork.scope')}
        hint={info.team_id && !inTeam ? t('fork.notInTeam', { team: info.team_name }) : undefined}
        options={[
          { value: PERSONAL, label: t('fork.personal') },
          ...teams.map((team) => ({ value: String(team.team_id), label: team.team_name })),
        ]}
        value={scope}
        onChange={setScope}
      />
      <ForkEnvironment {...environment} />
      {running && <Notice tone="warning">{t('fork.running')}</Notice>}
    </FormDialog>
  )
}
