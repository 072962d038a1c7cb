import { useQuery } from '@tanstack/react-query'
import { Link } from '@tanstack/react-router'
import { Siren } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { call } from '@/api/client'
import { IncidentDot } from '@/features/references/IncidentDot'

export function IncidentMark({ incidentId }: { incidentId: string }) {
  const { t } = useTranslation()
  const request = { incident_id: incidentId }
  const { data: incident } = useQuery({
    queryKey: ['incident/get', incidentId],
    queryFn: () => call('incident/get', request),
  })
  const name = incident?.title ?? t('references.kinds.incident')
  return (
    <Link
      to="/incidents/$incidentId"
      params={{ incidentId }}
      title={t('references.boundTo', { name })}
      className="flex min-w-12 items-center gap-1 rounded-md hover:text-ink @3xl:py-1"
    >
      <Siren className="size-3" />
      <span className="max-w-52 truncate">{name}</span>
      {incident && <IncidentDot incident={incident} />}
    </Link>
  )
}
