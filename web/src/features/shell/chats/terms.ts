/** Words and "quoted phrases", as the server reads a search. */
const TERM = /["“]([^"”]+)["”]|(\S+)/g

/** The text in pieces, of which every second one is a term of the search. */
export function splitAtTerms(text: string, keyword: string): string[] {
  const terms = [...keyword.matchAll(TERM)]
    .map(([, phrase, word]) => (phrase ?? word ?? '').trim())
    // Snippets come normalized, and names as they were typed.
    .flatMap((term) => (term ? [term, term.normalize('NFKC')] : []))
    .toSorted((a, b) => b.length - a.length)
    .map((term) => term.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+'))
  return terms.length > 0 ? text.split(new RegExp(`(${terms.join('|')})`, 'iu')) : [text]
}
