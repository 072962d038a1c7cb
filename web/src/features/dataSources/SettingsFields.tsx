import { useTranslation } from 'react-i18next'
import { VERBATIM } from '@/ui/CodeField'
import { TextField } from '@/ui/Field'
import type { FieldsProps } from './SourceFields'
import type { SourceType } from './sources'

const EXAMPLES = {
  index: 'logs-*',
  filter: 'env:prod',
  selector: '{namespace="shop"}',
  service_label: 'app',
  time_field: '@timestamp',
  service_field: 'service.name',
  level_field: 'log.level',
  message_field: 'message',
}

const isKnown = (name: string): name is keyof typeof EXAMPLES => Object.hasOwn(EXAMPLES, name)

/** Those of its type. One that the console has no words for is shown in the server's. */
export function SettingsFields({
  kind,
  draft,
  onChange,
}: Pick<FieldsProps, 'draft' | 'onChange'> & { kind: SourceType }) {
  const { t } = useTranslation()
  if (kind.settings.length === 0) return null
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-2">
        {kind.settings.map(({ name, form }) => (
          <TextField
            key={name}
            label={isKnown(name) ? t(`dataSources.settings.${name}`) : name}
            placeholder={isKnown(name) ? t('dataSources.example', { example: EXAMPLES[name] }) : form}
            maxLength={1024}
            value={draft.settings[name] ?? ''}
            onChange={({ target }) => onChange({ settings: { ...draft.settings, [name]: target.value } })}
            {...VERBATIM}
          />
        ))}
      </div>
      <p className="text-xs text-muted">{t('dataSources.settingsHint')}</p>
    </>
  )
}
