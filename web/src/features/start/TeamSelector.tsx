import { ChevronDown, User, Users } from 'lucide-react'
import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useMe } from '@/api/queries'
import { browserStorage } from '@/lib/storage'
import { Button } from '@/ui/Button'
import { Menu, MenuChoice } from '@/ui/Menu'

const PERSONAL = 0

/** The team last chosen, if the member still belongs to it. */
export function useChosenTeam(): [number, (teamId: number) => void] {
  const me = useMe()
  const key = `team.${me.person_id}`
  const [chosen, setChosen] = useState(() => Number(browserStorage.get(key)))
  function choose(teamId: number) {
    browserStorage.set(key, String(teamId))
    setChosen(teamId)
  }
  return [me.teams.some((team) => team.team_id === chosen) ? chosen : PERSONAL, choose]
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
        <Button variant="ghost" title={t('composer.team')}>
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
