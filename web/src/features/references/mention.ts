export interface Mention {
  /** Where its @ is. */
  start: number
  query: string
}

const LONGEST_QUERY = 60

// Chinese, Japanese and Korean put no space before an @, and aren't what an email address begins with.
const ENDS_LIKE_AN_ADDRESS = /(?![\p{sc=Han}\p{scx=Hira}\p{scx=Kana}\p{sc=Hang}])[\p{L}\p{M}\p{Nd}._%+-]$/u

/** The search for an incident that is being typed at the caret, if one is. */
export function mentionAt(text: string, caret: number): Mention | undefined {
  const found = /[@＠]((?!\s)[^@＠\n]*|)$/.exec(text.slice(Math.max(0, caret - LONGEST_QUERY - 1), caret))
  if (!found) return undefined
  const start = caret - found[0].length
  if (ENDS_LIKE_AN_ADDRESS.test(text.slice(Math.max(0, start - 2), start))) return undefined
  return { start, query: found[1] ?? '' }
}
