import { useState } from 'react'
import { useTranslation } from 'react-i18next'
import { describePlace, SANDBOX, usePlaces } from '@/features/session/environment/places'
import { SelectField } from '@/ui/Field'

/** Where to reach an endpoint from. Until one is picked, it is the first that the endpoint is `offered` in. */
export function useConnectFrom(offered: string[]) {
  const [picked, pick] = useState<string>()
  const places = usePlaces(picked ?? SANDBOX).data ?? []
  const runner = places.find(({ id, status }) => offered.includes(id) && status === 'online')
  const choice = picked ?? (runner && !offered.includes(SANDBOX) ? runner.id : SANDBOX)
  return { choice, pick, places, environment_id: choice === SANDBOX ? '' : choice }
}

export function ConnectFrom({ choice, pick, places, hint }: ReturnType<typeof useConnectFrom> & { hint?: string }) {
  const { t } = useTranslation()
  return (
    <SelectField
      label={t('credentials.connectFrom')}
      hint={hint}
      options={[{ value: SANDBOX, label: t('environment.sandbox') }, ...places.map((place) => describePlace(t, place))]}
      value={choice}
      onChange={pick}
    />
  )
}
