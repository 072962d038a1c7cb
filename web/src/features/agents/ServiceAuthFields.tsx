import { useTranslation } from 'react-i18next'
import { MASK } from '@/features/environments/variables'
import { Badge } from '@/ui/Badge'
import { VERBATIM } from '@/ui/CodeField'
import { SelectField, TextField } from '@/ui/Field'
import type { Agent } from './agents'
import { DEFAULT_HEADER, hasMoved, type Draft } from './draft'

const TYPES = ['none', 'bearer', 'api_key'] as const

export function ServiceAuthFields(props: { saved?: Agent; draft: Draft; onChange: (changed: Partial<Draft>) => void }) {
  const { t } = useTranslation()
  const { saved, draft, onChange } = props
  const { auth_type } = draft
  const secret = saved?.auth_type !== auth_type ? 'new' : hasMoved(saved, draft) ? 'moved' : 'kept'
  return (
    <div className="space-y-4">
      <SelectField
        label={t('agents.service')}
        badge={<Badge tone="accent">{t('agents.recommended')}</Badge>}
        hint={t('agents.serviceHint')}
        options={TYPES.map((value) => ({ value, label: t(`agents.types.${value}`) }))}
        value={auth_type}
        onChange={(type) => onChange({ auth_type: type })}
      />
      {auth_type !== 'none' && (
        <div className="grid gap-4 sm:auto-cols-fr sm:grid-flow-col">
          <TextField
            label={t(`agents.secrets.${auth_type}`)}
            hint={t(`agents.secretHints.${secret}`)}
            type="password"
            required={secret !== 'kept'}
            maxLength={4000}
            placeholder={{ new: '', moved: t('credentials.enterAgain'), kept: MASK }[secret]}
            value={draft.secret}
            onChange={({ target }) => onChange({ secret: target.value })}
            {...VERBATIM}
            autoComplete="new-password"
          />
          {auth_type === 'api_key' && (
            <TextField
              label={t('agents.header')}
              required
              maxLength={200}
              placeholder={DEFAULT_HEADER}
              value={draft.header}
              onChange={({ target }) => onChange({ header: target.value })}
              {...VERBATIM}
            />
          )}
        </div>
      )}
    </div>
  )
}
