/** The address names a scope and not a pack, which may not exist yet. With neither field, the page lists the scopes. */
export interface KnowledgeSearch {
  /** 0 is the shared scope. */
  team?: number
  file?: string
}

export function knowledgeSearch({ team, file }: Record<string, unknown>): KnowledgeSearch {
  const path = typeof file === 'string' || typeof file === 'number' ? String(file) || undefined : undefined
  const isId = typeof team === 'number' && Number.isInteger(team) && team >= 0 && team < 2 ** 31
  return { team: isId ? team : path ? 0 : undefined, file: path?.normalize() }
}
