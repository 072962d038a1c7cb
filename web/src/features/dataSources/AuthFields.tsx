import { useTranslation } from 'react-i18next'
import { MASK } from '@/features/environments/variables'
import { VariablesField } from '@/features/environments/VariablesField'
import { VERBATIM } from '@/ui/CodeField'
import { SelectField, TextField } from '@/ui/Field'
import { hasMoved } from './draft'
import type { FieldsProps } from './SourceFields'

const TYPES = ['none', 'basic', 'bearer'] as const

export function AuthFields({ saved, draft, onChange, problems }: FieldsProps) {
  const { t } = useTranslation()
  const { auth_type } = draft
  const moved = hasMoved(saved, draft)
  const secret = auth_type === 'basic' ? 'password' : 'token'
  const state = saved?.auth_type !== auth_type || !saved[secret] ? 'new' : moved ? 'moved' : 'kept'
  return (
    <>
      <div className="grid gap-4 sm:auto-cols-fr sm:grid-flow-col">
        <SelectField
          label={t('dataSources.auth')}
          options={TYPES.map((value) => ({ value, label: t(`dataSources.auths.${value}`) }))}
          value={auth_type}
          onChange={(type) => onChange({ auth_type: type, secret: '' })}
        />
        {auth_type === 'basic' &&
          problems.at(
            'username',
            <TextField
              label={t('dataSources.username')}
              required
              value={draft.username}
              onChange={({ target }) => onChange({ username: target.value })}
              {...VERBATIM}
            />,
          )}
        {auth_type !== 'none' &&
          problems.at(
            secret,
            <TextField
              label={t(`dataSources.${secret}`)}
              hint={t(`agents.secretHints.${state}`)}
              type="password"
              maxLength={4000}
              placeholder={{ new: '', moved: t('credentials.enterAgain'), kept: MASK }[state]}
              value={draft.secret}
              onChange={({ target }) => onChange({ secret: target.value })}
              {...VERBATIM}
              autoComplete="new-password"
            />,
          )}
      </div>
      {problems.at(
        'headers',
        <VariablesField
          wording="mcp.headers"
          allSecret
          savedAs={moved ? t('credentials.enterAgain') : undefined}
          value={draft.headers}
          onChange={(headers) => {
            onChange({ headers })
            problems.clear('headers')
          }}
          readOnly={saved?.can_edit === false}
        />,
      )}
    </>
  )
}
