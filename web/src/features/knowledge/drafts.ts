import { useMemo } from 'react'
import { useMe } from '@/api/queries'
import { browserStorage, recall, useRemembered } from '@/lib/storage'

/** What an edit started from. Version 0 is no file. */
export interface Base {
  packId: string
  version: number
  text: string
}

export interface Draft {
  base: Base
  text: string
}

export const NO_FILE: Base = { packId: '', version: 0, text: '' }

const onlyInMemory = new Set<string>()

addEventListener('beforeunload', (event) => {
  if (onlyInMemory.size > 0) event.preventDefault()
})

function parse(stored: string): Map<string, Draft> {
  try {
    return new Map(JSON.parse(stored))
  } catch {
    return new Map()
  }
}

/** A scope's unsaved edits by path. They outlast the tab, unless the browser has no room for them. */
export function useDrafts(teamId: number) {
  const key = `knowledge.${useMe().person_id}.${teamId}`
  const [stored, remember] = useRemembered(key)

  function store(drafts: Map<string, Draft>) {
    const value = drafts.size > 0 ? JSON.stringify([...drafts]) : ''
    remember(value)
    if ((browserStorage.get(key) ?? '') === value) onlyInMemory.delete(key)
    else onlyInMemory.add(key)
  }

  return {
    all: useMemo(() => parse(stored), [stored]),
    /** For after a request, during which the typing may have gone on. */
    latest: (path: string) => parse(recall(key)).get(path),
    clear: () => store(new Map()),
    /** A draft that differs in nothing from its file is dropped. */
    set(path: string, draft: Draft | undefined) {
      const drafts = parse(recall(key))
      if (draft && (draft.text !== draft.base.text || !draft.base.version)) drafts.set(path, draft)
      else drafts.delete(path)
      store(drafts)
    },
  }
}
