import { ChevronDown, User, Users } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { useMe } from '@/api/queries'
import { useRemembered } from '@/lib/storage'
import { Button } from '@/ui/Button'
import { Menu, MenuChoice } from '@/ui/Menu'

const PERSONAL = 0

/** The team last chosen, if the member still belongs to it. */
export function useChosenTeam(): [number, (teamId: number) => void] {
  const me = useMe()
  const [remembered, remember] = useRemembered(`team.${me.person_id}`)
  const team = me.teams.find(({ team_id }) => team_id === Number(remembered))
  return [team?.team_id ?? PERSONAL, (teamId) => remember(String(teamId))]
}

export function TeamSelector({ value, onChange }: { value: number; onChange: (teamId: number) => void }) {
  const { t } = useTranslation()
  const { teams } = useMe()
  if (teams.length === 0) return null
  const options = [
    { value: PERSONAL, label: t('composer.personal') },
    ...teams.map((team) => ({ value: team.team_id, label: team.team_name })),
  ]
  return (
    <Menu
      trigger={
        <Button variant="ghost" title={t('composer.team')} className="min-w-0 shrink!">
          {value === PERSONAL ? <User /> : <Users />}
          <span className="max-w-36 truncate">{options.find((option) => option.value === value)?.label}</span>
          <ChevronDown className="size-3.5" />
        </Button>
      }
    >
      <MenuChoice label={t('composer.team')} options={options} value={value} onChange={onChange} />
    </Menu>
  )
}
