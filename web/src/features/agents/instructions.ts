/** A quick reading of an agent's instructions, for the form to show as they are typed. The server has the last word. */

export const MAX_KB = 50
export const MAX_SUMMARY = 1024

const OPENING = /^\s*---[ \t]*\n/
const CLOSING = /^(?:---|\.\.\.)[ \t]*$/m
const SUMMARY = /^summary:[ \t]*(?:[>|][-+\d]*[ \t]*$)?(.*(?:\n+[ \t].*)*)/im

function summaryIn(frontmatter: string): string {
  const value = (SUMMARY.exec(frontmatter)?.[1] ?? '').replaceAll(/\s+/g, ' ').trim()
  return /^(["'])(.*)\1$/.exec(value)?.[2] ?? value
}

export function measure(document: string) {
  const bytes = new TextEncoder().encode(document).length
  const opening = OPENING.exec(document)
  const rest = document.slice(opening?.[0].length)
  const closing = opening && CLOSING.exec(rest)
  const summary = opening ? summaryIn(rest.slice(0, closing?.index)) : ''
  const characters = [...summary].length

  function problem() {
    if (bytes > MAX_KB * 1024) return 'tooLarge'
    if (characters > MAX_SUMMARY) return 'longSummary'
    if (/[<>]/.test(summary)) return 'brackets'
    if (opening && !closing) return 'unclosed'
    if (closing && !rest.slice(closing.index + closing[0].length).trim()) return 'noBody'
    return /^\s*summary:/i.test(document) ? 'unopened' : undefined
  }
  return { bytes, characters, problem: problem() } as const
}
