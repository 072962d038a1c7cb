import { useTranslation } from 'react-i18next'
import { SelectField } from '@/ui/Field'
import { SHARED, useEditableScopes, useTargetScopes, type Scoped } from './scopes'

export function ScopePicker(props: {
  /** Undefined until one is chosen. */
  value: number | undefined
  onChange: (teamId: number) => void
  /** Its scope is listed even if the member can't choose it. */
  resource?: Scoped
}) {
  const { t } = useTranslation()
  const { resource } = props
  const [forNew, forExisting] = [useEditableScopes(), useTargetScopes()]
  const scopes = [...(resource ? forExisting : forNew)]
  if (resource && !scopes.some(({ value }) => value === resource.team_id)) {
    scopes.unshift({ value: resource.team_id, label: resource.team_name || t('scope.shared') })
  }
  const options = scopes.map(({ value, label }) => ({ value: String(value), label }))
  const isChosen = props.value !== undefined
  return (
    <SelectField
      label={t('scope.title')}
      hint={t(!isChosen ? 'scope.chooseHint' : props.value === SHARED ? 'scope.sharedHint' : 'scope.teamHint')}
      options={isChosen ? options : [{ value: '', label: t('scope.choose'), disabled: true }, ...options]}
      value={String(props.value ?? '')}
      onChange={(value) => props.onChange(Number(value))}
    />
  )
}
