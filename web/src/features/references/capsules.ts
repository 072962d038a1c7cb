import { useMemo } from 'react'
import { useMe } from '@/api/queries'
import type { Schemas } from '@/api/types'
import { recall, tabStorage, useRemembered } from '@/lib/storage'

export type Reference = Schemas['ReferenceInfo']
/** One that has yet to be sent also knows its incident's team. */
export type Capsule = Reference & Partial<Schemas['ReferencePreview']>

export const MAX_CAPSULES = 10

export function keyOf({ kind, id }: Pick<Reference, 'kind' | 'id'>): string {
  return `${kind}:${id}`
}

/** The one whose incident a first message binds. The server chooses in the same way. */
export function leadingCapsule(capsules: Capsule[]): Capsule | undefined {
  return capsules.find(({ kind }) => kind === 'incident') ?? capsules.find(({ incident_id }) => incident_id)
}

function parsed(stored: string): Capsule[] {
  return JSON.parse(stored || '[]') as Capsule[]
}

/** They outlive a reload, as the unsent text does. */
export function useDraftCapsules(draftKey: string) {
  const key = `capsules.${useMe().person_id}.${draftKey}`
  const [stored, store] = useRemembered(key, tabStorage)
  const setCapsules = (capsules: Capsule[]) => store(capsules.length > 0 ? JSON.stringify(capsules) : '')
  return {
    capsules: useMemo(() => parsed(stored), [stored]),
    setCapsules,
    /** Leaves those that were added since. */
    dropCapsules(sent: Capsule[]) {
      setCapsules(parsed(recall(key, tabStorage)).filter((each) => !sent.map(keyOf).includes(keyOf(each))))
    },
  }
}
