import { ChevronDown } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { call, type BodyOf } from '@/api/client'
import { InvestigateButton } from '@/features/references/InvestigateButton'
import { joinDetails } from '@/features/settings/Section'
import { usePageTitle } from '@/lib/hooks'
import { Button } from '@/ui/Button'
import { Menu, MenuChoice } from '@/ui/Menu'
import { Block, ListRow, PagedRows, ROW_LINK } from './blocks'
import { NothingYet } from './ConnectSender'
import { IncidentLink, IncidentStatus, SeverityBadge, useTimes } from './marks'
import { SEVERITIES, useFilter, useKeywords, usePages, useTeamChoices, type Incident } from './queries'
import { Searchable } from './Searchable'

function useIncidents(request: NonNullable<BodyOf<'incident/list'>>) {
  return usePages({
    route: 'incident/list',
    request,
    fetch: (page) => call('incident/list', page).then(({ incidents, total }) => ({ rows: incidents, total })),
    idOf: (incident) => incident.incident_id,
  })
}

export function IncidentsPage() {
  const { t } = useTranslation()
  const teamOptions = useTeamChoices()
  const keywords = useKeywords('list')
  const [chosenSeverity, setSeverity] = useFilter('severity')
  const [chosenTeam, setTeam] = useFilter('team')
  const severity = SEVERITIES.find((each) => each === chosenSeverity)
  const team = teamOptions.find(({ value }) => value === chosenTeam)?.value
  const request = { query: keywords.query, severity, team_ids: team ? [Number(team)] : [] }
  const open = useIncidents({ ...request, status: 'open' })
  const resolved = useIncidents({ ...request, status: 'resolved' })
  const filters = {
    inUse: !!(severity || team),
    clear: () => [setSeverity, setTeam].forEach((set) => set('')),
    controls: (
      <>
        <Filter
          label={t('incidents.severity')}
          all={t('incidents.anySeverity')}
          options={SEVERITIES.map((value) => ({ value, label: t(`incidents.severities.${value}`) }))}
          value={severity}
          onChange={setSeverity}
        />
        {teamOptions.length > 1 && (
          <Filter
            label={t('incidents.team')}
            all={t('incidents.anyTeam')}
            options={teamOptions}
            value={team}
            onChange={setTeam}
          />
        )}
      </>
    ),
  }
  usePageTitle(t('incidents.title'))
  return (
    <Searchable
      label={t('incidents.search')}
      keywords={keywords}
      filters={filters}
      lists={[open, resolved]}
      empty={<NothingYet title={t('incidents.empty')} text={t('incidents.emptyText')} />}
    >
      <Block title={t('incidents.open')} count={open.total}>
        <PagedRows pages={open} empty={t(keywords.query || filters.inUse ? 'incidents.noMatch' : 'incidents.noneOpen')}>
          {(incident) => <IncidentRow incident={incident} />}
        </PagedRows>
      </Block>
      {!!resolved.total && (
        <Block title={t('incidents.statuses.resolved')} count={resolved.total}>
          <PagedRows pages={resolved}>{(incident) => <IncidentRow incident={incident} />}</PagedRows>
        </Block>
      )}
    </Searchable>
  )
}

function Filter(props: {
  label: string
  all: string
  options: { value: string; label: string }[]
  value?: string
  onChange: (value: string) => void
}) {
  const { label, all, options, value = '', onChange } = props
  return (
    <Menu
      trigger={
        <Button variant={value ? 'secondary' : 'ghost'} title={label}>
          <span className="max-w-32 truncate">{options.find((option) => option.value === value)?.label ?? all}</span>
          <ChevronDown className="size-3.5" />
        </Button>
      }
    >
      <MenuChoice label={label} options={[{ value: '', label: all }, ...options]} value={value} onChange={onChange} />
    </Menu>
  )
}

function IncidentRow({ incident }: { incident: Incident }) {
  const { t } = useTranslation()
  const times = useTimes()
  const { alert_count: count, started_at, resolved_at } = incident
  return (
    <ListRow
      title={<IncidentLink incident={incident} className={ROW_LINK} />}
      badges={
        <>
          <SeverityBadge severity={incident.severity} over={resolved_at > 0} />
          {!resolved_at && incident.acknowledged_at > 0 && <IncidentStatus incident={incident} />}
        </>
      }
      detail={joinDetails(
        times.short(started_at),
        resolved_at > 0 && t('incidents.lastedFor', { duration: times.span(resolved_at - started_at) }),
        incident.service,
        incident.team_name,
        count > 0 && t('incidents.alerts.count', { count }),
      )}
      action={<InvestigateButton compact kind="incident" id={incident.incident_id} name={incident.title} />}
    />
  )
}
