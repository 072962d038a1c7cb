import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '@/ui/Button'
import { FormDialog } from '@/ui/Dialog'
import { ScopePicker } from './ScopePicker'
import type { Scoped } from './scopes'

interface Props {
  resource: Scoped
  /** Saves the change and fetches the resource again. */
  onMove: (teamId: number) => Promise<unknown>
}

/** For an admin outside the resource's team, who can do nothing else with it. */
export function MoveButton(props: Props) {
  const { t } = useTranslation()
  const [open, setOpen] = useState(false)
  if (!props.resource.can_move) return null
  return (
    <>
      <Button variant="ghost" onClick={() => setOpen(true)}>
        {t('scope.move')}
      </Button>
      {open && <MoveDialog {...props} onClose={() => setOpen(false)} />}
    </>
  )
}

export function MoveDialog({ resource, onMove, onClose }: Props & { onClose: () => void }) {
  const { t } = useTranslation()
  const [teamId, setTeamId] = useState(resource.team_id)
  return (
    <FormDialog
      title={t('scope.moveTitle', { name: resource.name })}
      submitLabel={t('scope.move')}
      onSubmit={async () => teamId === resource.team_id || onMove(teamId)}
      onClose={onClose}
    >
      <ScopePicker resource={resource} value={teamId} onChange={setTeamId} />
    </FormDialog>
  )
}
