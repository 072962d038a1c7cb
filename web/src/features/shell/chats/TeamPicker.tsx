import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useMe } from '@/api/queries'
import { useBackToTop } from '@/lib/hooks'
import { CheckRow } from '@/ui/Field'
import { SearchBox } from '@/ui/SearchBox'

const NOTE = 'px-2 py-1 text-xs text-muted'

/** Chooses among the member's own teams. */
export function TeamPicker({ value, onChange }: { value: number[]; onChange: (teamIds: number[]) => void }) {
  const { t } = useTranslation()
  const { teams } = useMe()
  const [typed, setTyped] = useState('')
  const list = useBackToTop(typed)
  if (teams.length === 0) return <p className={NOTE}>{t('filter.noTeams')}</p>
  const found = teams.filter((team) => team.team_name.toLowerCase().includes(typed.trim().toLowerCase()))
  return (
    <div className="space-y-1">
      <SearchBox label={t('filter.searchTeams')} value={typed} onChange={setTyped} />
      <div ref={list} className="max-h-40 overflow-y-auto text-sm">
        {found.map(({ team_id, team_name }) => (
          <CheckRow
            key={team_id}
            checked={value.includes(team_id)}
            onChange={({ target }) =>
              onChange(target.checked ? [...value, team_id] : value.filter((id) => id !== team_id))
            }
          >
            {team_name}
          </CheckRow>
        ))}
      </div>
      {found.length === 0 && <p className={NOTE}>{t('filter.noMatchingTeams')}</p>}
      {found.length > 0 && value.length === 0 && <p className={NOTE}>{t('filter.noneSelected')}</p>}
    </div>
  )
}
