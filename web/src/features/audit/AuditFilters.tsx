import { useQuery } from '@tanstack/react-query'
import { X } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { Button } from '@/ui/Button'
import { SelectField } from '@/ui/Field'
import { actionLabel, ACTIONS, GROUPS, type Entry } from './actions'
import { resourcesQuery } from './resources'
import type { AuditSearch } from './search'

/** The address may name what isn't among the options, such as a deleted resource. */
function including(options: { value: string; label: string }[], value: string, label: string) {
  return options.some((option) => option.value === value) ? options : [...options, { value, label }]
}

export function AuditFilters(props: {
  search: AuditSearch
  entries: Entry[]
  onChange: (changed: AuditSearch) => void
}) {
  const { t } = useTranslation()
  const { action = '', resource_id = '', session_id } = props.search
  const listed = useQuery(resourcesQuery).data ?? []
  const actions = [
    { value: '', label: t('audit.allActions') },
    ...GROUPS.flatMap((group) => [
      { value: group, label: t(`audit.groups.${group}`) },
      ...Object.keys(ACTIONS)
        .filter((each) => each.startsWith(group))
        .map((value) => ({ value, label: `\u2003${actionLabel(t, value)}` })),
    ]),
  ]
  const resources = [
    { value: '', label: t('audit.allResources') },
    ...listed.map(({ id, name, team_name, group }) => ({
      value: id,
      label: team_name && team_name !== name ? `${name} · ${team_name}` : name,
      group: t(`audit.groups.${group}`),
    })),
  ]
  const lastName = props.entries.find((entry) => entry.resource_id === resource_id)?.resource_name
  return (
    <div className="grid grid-cols-2 items-end gap-3 border-b p-4 sm:grid-cols-3">
      <SelectField
        label={t('audit.action')}
        options={including(actions, action, action)}
        value={action}
        onChange={(value) => props.onChange({ action: value || undefined })}
      />
      <SelectField
        label={t('audit.resource')}
        options={including(resources, resource_id, lastName ?? resource_id)}
        value={resource_id}
        onChange={(value) => props.onChange({ resource_id: value || undefined })}
      />
      {session_id && (
        <Button
          className="min-h-9 justify-self-start"
          title={t('audit.allChats')}
          onClick={() => props.onChange({ session_id: undefined })}
        >
          {t('audit.oneChat')}
          <X className="size-3.5" />
        </Button>
      )}
    </div>
  )
}
