import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { SelectField } from '@/ui/Field'
import { AUTO, describePlace, inScope, SANDBOX, usePlaces, type Bound, type Place } from './places'

/** The source's environment, or the one picked instead. Auto stands in for one that the fork can't have. */
export function useForkEnvironment(bound: Bound | null, teamId: number) {
  const [picked, pick] = useState<string>()
  const wanted = picked ?? (bound ? bound.id || SANDBOX : AUTO)
  const source: Place[] = bound?.id ? [{ ...bound, teamId: 0, teamName: '' }] : []
  // Until the list comes, a quick Confirm must not send the fork somewhere else.
  const listed = usePlaces(wanted).data ?? (bound?.can_use ? source : [])
  const places = listed.filter((place) => inScope(place, teamId))
  const place = [...listed, ...source].find(({ id }) => id === wanted)

  function whyNot(wish: Place) {
    if (!listed.some(({ id }) => id === wish.id)) return bound?.can_use ? 'deleted' : 'forbidden'
    if (!inScope(wish, teamId)) return 'otherTeam'
    return wish.status === 'online' ? undefined : wish.status
  }
  const obstacle = place && whyNot(place)
  const usable = place ? !obstacle : wanted === SANDBOX
  return { choice: usable ? wanted : AUTO, pick, places, obstacle, name: place?.name } as const
}

export function ForkEnvironment({ choice, pick, places, obstacle, name }: ReturnType<typeof useForkEnvironment>) {
  const { t } = useTranslation()
  const options = places.map((place) => describePlace(t, place))
  return (
    <SelectField
      label={t('environment.label')}
      hint={
        obstacle
          ? t('fork.fellBack', { reason: t(`environment.obstacle.${obstacle}`, { name }) })
          : choice === AUTO
            ? t('environment.autoText')
            : undefined
      }
      options={[
        { value: AUTO, label: t('environment.auto') },
        { value: SANDBOX, label: t('environment.sandbox') },
        ...options,
      ]}
      value={choice}
      onChange={pick}
    />
  )
}
