import { Popover } from '@base-ui/react/popover'
import { ListFilter } from 'lucide-react'
import { useTranslation } from 'react-i18next'
import { Button, IconButton } from '@/ui/Button'
import { Dot } from '@/ui/Dot'
import { Segmented } from '@/ui/Segmented'
import { ACTIVITIES, SCOPES, STATUSES, TEAM_CHOICES, useFilters } from './filters'
import { TeamPicker } from './TeamPicker'

export function FilterButton() {
  const { t } = useTranslation()
  const { changed } = useFilters()
  // Beside the list where there is room, so that the list can be seen to change.
  const side = matchMedia('(min-width: 48rem)').matches ? 'right' : 'bottom'
  const description = changed ? t('filter.on') : undefined
  return (
    <Popover.Root>
      <Popover.Trigger
        render={<IconButton label={t('filter.title')} aria-description={description} className="relative" />}
      >
        <ListFilter />
        {description && <Dot label={description} className="absolute top-1 right-1" />}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Positioner side={side} align="start" sideOffset={side === 'right' ? 14 : 4} collisionPadding={8}>
          <Popover.Popup
            aria-label={t('filter.title')}
            className="max-h-(--available-height) w-80 max-w-(--available-width) overflow-y-auto rounded-xl border bg-raised shadow-popup outline-none"
          >
            <FilterPanel />
          </Popover.Popup>
        </Popover.Positioner>
      </Popover.Portal>
    </Popover.Root>
  )
}

function FilterPanel() {
  const { t } = useTranslation()
  const { filters, change, reset } = useFilters()
  return (
    <>
      <div className="space-y-3.5 p-3">
        <div className="space-y-1.5">
          <Segmented
            label={t('filter.scope')}
            options={SCOPES.map((value) => ({ value, label: t(`filter.scopes.${value}`) }))}
            value={filters.scope}
            onChange={(scope) => change({ scope })}
          />
          {filters.scope === 'team' && (
            <Segmented
              hideLabel
              label={t('filter.teams')}
              options={TEAM_CHOICES.map((value) => ({ value, label: t(`filter.teamChoices.${value}`) }))}
              value={filters.teams}
              onChange={(teams) => change({ teams })}
            />
          )}
          {filters.scope === 'team' && filters.teams === 'selected' && (
            <TeamPicker value={filters.teamIds} onChange={(teamIds) => change({ teamIds })} />
          )}
        </div>
        <Segmented
          label={t('filter.status')}
          options={STATUSES.map((value) => ({ value, label: t(`filter.statuses.${value}`) }))}
          value={filters.status}
          onChange={(status) => change({ status })}
        />
        <Segmented
          label={t('filter.activity')}
          options={ACTIVITIES.map((value) => ({ value, label: t(`filter.activities.${value}`) }))}
          value={filters.activity}
          onChange={(activity) => change({ activity })}
        />
      </div>
      <div className="sticky bottom-0 flex justify-between border-t bg-raised p-2">
        <Button variant="ghost" onClick={reset}>
          {t('filter.reset')}
        </Button>
        <Popover.Close render={<Button variant="primary" />}>{t('common.done')}</Popover.Close>
      </div>
    </>
  )
}
